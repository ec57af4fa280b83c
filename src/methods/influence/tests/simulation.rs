//! The accuracy that the simulation must reach, at the paper's size and with the defaults.

use crate::{
    contract::{Form, Scope, Values},
    methods::influence::{
        design::{Matrix, Model, Scaling},
        fit::{PatientFit, Selection},
        simulation::{
            graphs::{Kind, damage},
            trial::{Planting, Recovery},
        },
    },
    numeric::{random::Random, rank::median},
};

const GENES: usize = 7708;

fn median_area(kind: Kind, by_degree: bool, fitted: Model) -> f64 {
    let random = &mut Random::new(1, "case", 0);
    let topology = kind.draw(GENES, random);
    let [truth, matrix] = [Model::Ego, fitted]
        .map(|model| Matrix::new(&topology, model, Scaling { by_degree, standardised: !by_degree }).unwrap());
    let planting = Planting { strength: if by_degree { 10.0 } else { 1.0 }, noise: 0.084 };
    let (planted, changes): (Vec<_>, Vec<_>) = (0..16).map(|_| planting.draw(&truth, 30, 2, random)).unzip();
    let selection: Selection = Form::new(&Scope::default(), &Values::new()).check().unwrap();
    let paths = selection.paths(&matrix, &changes);
    let fits = paths.iter().map(|paths| PatientFit::choose(paths, selection.mixing_rule, &matrix));
    median(&Vec::from_iter(fits.zip(&planted).map(|(fit, planted)| Recovery::new(&fit, planted).area)))
}

#[test]
fn planted_genes_are_recovered() {
    let areas = [Kind::Preferential, Kind::Leafy].map(|kind| median_area(kind, true, Model::Ego));
    assert!(areas[0] >= 0.9 && areas[1] >= 0.7, "{areas:?}");
}

#[test]
fn fd_fails_on_second_order_data_under_the_binary_reading() {
    let area = median_area(Kind::Leafy, false, Model::Fd);
    assert!(area < 0.2, "{area}");
}

#[test]
fn networks_have_the_stated_shape_and_damage() {
    let random = &mut Random::new(1, "case", 0);
    let topology = Kind::Leafy.draw(GENES, random);
    let (edges, leaves) = (topology.edge_count(), (0..GENES).filter(|&node| topology.degree(node) == 1).count());
    assert!((45_000..54_000).contains(&edges) && (25..=31).contains(&(100 * leaves / GENES)), "{edges} {leaves}");
    assert_eq!(
        [-10, 10].map(|percent| damage(&topology, percent, random).edge_count()),
        [edges - edges / 10, edges + edges / 10]
    );
}
