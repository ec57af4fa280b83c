//! DISCERN's rivals against their definitions and the lung reference, and the paper's simulation.

use ndarray::Array2;

use crate::{
    cli::Driver,
    methods::discern::{
        conditions::Conditions,
        rivals::{correlation::Neighbourhoods, plsnet},
    },
    numeric::{random::Random, vector::standardise_rows},
    stats::basic::pearson,
    testing::{
        assert_close, assert_refused, cells, data, grid, keys, numbers, open_example, open_study, parsed, read_columns,
        run, show, texts, try_run, values,
    },
};

/// Genes that share a few factors. The first is repeated exactly in the second, and nearly in the third.
fn condition(genes: usize, samples: usize, seed: u64) -> Array2<f32> {
    let mut random = Random::new(seed, "test", 0);
    let factors = Array2::from_shape_simple_fn((3, samples), || random.normal() as f32);
    let mut values = Array2::from_shape_fn((genes, samples), |(gene, sample)| {
        random.normal() as f32 + (gene % 5) as f32 * factors[[gene % 3, sample]]
    });
    for sample in 0..samples {
        values[[1, sample]] = values[[0, sample]];
        values[[2, sample]] = 0.03 * values[[2, sample]] - values[[0, sample]];
    }
    standardise_rows(&mut values);
    values
}

fn rows(values: &Array2<f32>) -> Vec<Vec<f64>> {
    values.rows().into_iter().map(|row| row.iter().map(|&value| value.into()).collect()).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn lns_and_d_score_follow_their_definitions() {
    // Within one block, across blocks with padding, and across tasks.
    for genes in [9, 131, 1602] {
        let both = [condition(genes, 40, 1), condition(genes, 17, 2)];
        let [a, b] = both.each_ref().map(|values| {
            let rows = rows(values);
            let partners = |gene: usize| (0..genes).filter(move |&other| other != gene);
            let correlate = |a: &[f64], b: &[f64]| dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
            let all: Vec<Vec<f64>> = (0..genes)
                .map(|gene| partners(gene).map(|other| correlate(&rows[gene], &rows[other])).collect())
                .collect();
            (crate::numeric::vector::Moments::of(&all.concat()), all)
        });
        let found = Neighbourhoods::of(&Conditions::new(&both[0], &both[1], Vec::new()));
        for gene in 0..genes {
            let z = |all: &[f64]| all.iter().map(|r| libm::atanh(r.clamp(-1.0 + 1e-7, 1.0 - 1e-7))).collect::<Vec<_>>();
            assert_close(found.lns[gene], pearson(&z(&a.1[gene]), &z(&b.1[gene])), 1e-4);
            let distance = |(r, s): (&f64, &f64)| ((r - a.0.mean) / a.0.sd - (s - b.0.mean) / b.0.sd).abs();
            assert_close(found.d_score[gene] / a.1[gene].iter().zip(&b.1[gene]).map(distance).sum::<f64>(), 1.0, 1e-3);
        }
    }
}

/// Deflates the data themselves, one gene at a time.
fn plain_connectivity(values: &Array2<f32>) -> Vec<Vec<f64>> {
    let rows = rows(values);
    let of_gene = |gene: usize| {
        let (mut others, mut connectivity) = (rows.clone(), vec![0.0; rows.len()]);
        others[gene].fill(0.0);
        for _ in 0..3 {
            let direction: Vec<f64> = others.iter().map(|other| dot(other, &rows[gene])).collect();
            let direction: Vec<f64> =
                direction.iter().map(|loading| loading / dot(&direction, &direction).sqrt()).collect();
            let component: Vec<f64> = (0..values.ncols())
                .map(|sample| others.iter().zip(&direction).map(|(other, loading)| other[sample] * loading).sum())
                .collect();
            let slope = |of: &[f64]| dot(&component, of) / dot(&component, &component);
            connectivity.iter_mut().zip(&direction).for_each(|(sum, loading)| *sum += slope(&rows[gene]) * loading);
            for other in &mut others {
                let slope = slope(other);
                other.iter_mut().zip(&component).for_each(|(value, score)| *value -= slope * score);
            }
        }
        connectivity
    };
    (0..rows.len()).map(of_gene).collect()
}

#[test]
fn plsnet_follows_its_definition() {
    let both = [condition(30, 50, 1), condition(30, 16, 2)];
    let [a, b] = both.each_ref().map(plain_connectivity);
    for (gene, found) in plsnet::statistic(&Conditions::new(&both[0], &both[1], Vec::new())).into_iter().enumerate() {
        let change = |other: usize| ((a[gene][other] + a[other][gene]) - (b[gene][other] + b[other][gene])).abs() / 2.0;
        assert_close(found / ((0..30).map(change).sum::<f64>() / 29.0), 1.0, 1e-3);
    }
}

#[test]
fn the_rivals_rank_the_simulated_study() {
    let mut session = open_example("simulated");
    let result = run(&session, "rivals", &[]);
    let names: Vec<&str> = result.findings.rankings.iter().map(|ranking| ranking.name.as_str()).collect();
    assert_eq!(names, ["DISCERN", "D0", "LNS", "D-score", "ANOVA", "Survival"]);
    assert_eq!(
        result.findings.rankings[0].scores,
        run(&session, "discern", &[("shuffles", "0")]).findings.rankings[0].scores
    );

    let index = session.keep(None, result).unwrap();
    let panels = show(&session, index, "compare", &[]);
    let known = grid(&panels, "compare-known");
    assert_eq!(cells(known, "ranking"), ["DISCERN", "D0", "LNS", "D-score", "ANOVA"]);
    // Rewiring leaves the means alone, so only ANOVA is blind to it.
    let auc = keys(known, "auc");
    assert!(auc[..4].iter().all(|&auc| auc > 0.75) && (0.35..0.65).contains(&auc[4]), "{auc:?}");
    assert_eq!(cells(grid(&panels, "compare-survival"), "ranking").len(), 5);
}

#[test]
fn permutation_p_values_are_uniform_without_rewiring_and_repeatable() {
    let session = open_example("simulated");
    let settings = values(&[
        ("group", "stage"),
        ("case", "I"),
        ("control", "II"),
        ("scores", "plsnet,pd0,plns,pd-score"),
        ("genes", "200"),
        ("permutations", "39"),
        ("lambda", "0.2,0.2"),
        ("regulators", "planted-rewired-genes.tsv"),
    ]);
    let [one, three] =
        [1, 3].map(|threads| Driver::quiet(threads).unwrap().run(&session, "rivals", &settings).unwrap());
    assert_eq!(one.recipe, three.recipe);
    for column in ["plsnet", "pd0", "plns", "pd_score"] {
        let p = numbers(&one.findings.tables[0], column);
        assert_close(p.iter().sum::<f64>() / 200.0, 0.5, 0.15);
        assert!(p.iter().filter(|&&p| p < 0.051).count() < 25, "{column}");
    }
}

#[test]
fn work_past_the_limits_is_refused() {
    assert_refused(try_run(&open_example("bladder"), "rivals", &[("scores", "plsnet")]), "PLSNet can take 1000 genes");
    assert_refused(try_run(&open_example("simulated"), "rivals", &[("gene-list", "drivers")]), "Only 0 of these genes");
}

#[test]
fn discern_leads_its_simulation() {
    let mut session = open_example("simulated");
    let result = run(&session, "simulate-discern", &[("permutations", "20")]);
    let table = result.findings.tables[0].clone();
    let auc =
        |name: &str| numbers(&table, "auc")[texts(&table, "method").iter().position(|listed| listed == name).unwrap()];
    assert!(auc("DISCERN") >= 0.83, "{}", auc("DISCERN"));
    for rival in ["D0", "LNS", "PLSNet"] {
        assert!(auc("DISCERN") - auc(rival) >= 0.07, "{rival} has {}", auc(rival));
    }
    let index = session.keep(None, result).unwrap();
    let panels = show(&session, index, "discern-simulation", &[]);
    assert_eq!(cells(grid(&panels, "claims"), "here")[..2], ["recurs", "recurs"]);
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn the_lung_cohort_matches_its_reference() {
    let mut session = open_study("tcga-luad");
    let result = run(&session, "rivals", &[("lambda", "0.04,0.12")]);
    let (table, reference) = (&result.findings.tables[0], read_columns(&data("reference/tcga-luad/discern.tsv.gz")));
    let row_of: std::collections::BTreeMap<&str, usize> =
        (0..table.row_count()).map(|row| (table.columns[0].cells.text(row, &result.study).unwrap(), row)).collect();
    assert_eq!(row_of.len(), reference["gene"].len());
    // LNS is a correlation, and F can be nearly 0, so small values are compared absolutely.
    for column in ["lns", "d_score", "anova_f"] {
        let found = numbers(table, column);
        let error = |(gene, expected): (&String, f64)| {
            (found[row_of[gene.as_str()]] - expected).abs() / expected.abs().max(1.0)
        };
        let worst = reference["gene"].iter().zip(parsed(&reference[column])).map(error).fold(0.0, f64::max);
        println!("{column}: largest error {worst:.1e}");
        assert!(worst < 1e-3);
    }

    let index = session.keep(None, result).unwrap();
    let panels = show(&session, index, "compare", &[("top-genes", "1500")]);
    for (found, expected) in keys(grid(&panels, "compare-survival"), "fold").iter().zip([1.32, 1.06, 1.56, 2.78, 1.74])
    {
        assert_close(*found, expected, 0.015);
    }
    let leads = |text: &String| text.contains("survival genes") && text.contains("best first: D-score 2.78");
    assert!(panels.iter().any(|panel| matches!(panel, crate::analysis::Panel::Note { text } if leads(text))));
}
