//! Edits, sheets, and their way through a project to the command line.

use std::fs;

use super::{kinds::*, svg};
use crate::{
    analysis::{Keeping, Panel},
    cli::tests::command,
    contract::Figure,
    figures::{self, Edits, Look, sheet::SheetChange},
    testing::*,
};

fn edits(json: &str) -> Edits {
    serde_json::from_str(json).unwrap()
}

#[test]
fn a_new_name_order_and_colour_hold_for_a_curve_and_its_numbers_at_risk() {
    let figure = shown(&cohort(), &[("gene", "NOVEL1")], "kaplan-meier");
    let changed = edits(r##"{"words": {"High": "G1 high"}, "order": ["High"], "colours": {"High": "#112233"}}"##);
    let svg = figures::draw(&figure, &changed).svg();
    let texts: Vec<String> = svg::texts(&svg).into_iter().map(|text| text.text).collect();
    let names: Vec<&str> = texts
        .iter()
        .filter(|text| text.starts_with("G1 high") || text.starts_with("Low"))
        .map(|text| &text[..3])
        .collect();
    assert_eq!(names, ["G1 ", "Low", "G1 ", "Low"]);
    assert_eq!(svg.matches("#112233").count(), drawn(&figure).matches("#D55E00").count());
}

#[test]
fn a_narrower_axis_cuts_points_off_and_counts_the_patients_at_its_own_ticks() {
    let svg = figures::draw(&scatter(), &edits(r#"{"xRange": [2.5, 6.5]}"#)).svg();
    // Four points, and one in the legend.
    assert_eq!(svg.matches("<circle").count(), 4 + 1);
    assert!(!svg.contains("KRAS"));
    assert!(edits(r#"{"xRange": [20, null]}"#).check_for(&scatter()).is_err());

    let session = cohort();
    let figure = shown(&session, &[("gene", "NOVEL1")], "kaplan-meier");
    let words = svg::words(&figures::draw(&figure, &edits(r#"{"xRange": [1, 5]}"#)).svg());
    let rows: Vec<usize> = words.split("Number at risk").nth(1).unwrap().split(' ').flat_map(str::parse).collect();
    let days = session.study().clinical.attribute("os_days").unwrap().numbers().unwrap();
    assert_eq!(rows[0] + rows[rows.len() / 2], days.iter().filter(|&&days| days >= 365.25).count());
}

#[test]
fn edits_belong_to_one_figure_of_one_study() {
    let mut session = cohort();
    let figure = shown(&session, &[("gene", "NOVEL1")], "kaplan-meier");
    let changed = Edits { look: Look::of_width(89.0), ..Edits::default() };
    session.edit(None, figure.clone(), changed.clone()).unwrap();
    assert!(session.edit(None, figure.clone(), edits(r#"{"look": {"typeSize": 4}}"#)).is_err());
    assert!(save_and_reopen(&session).edits_of(None, &figure.name, &figure.title) == changed);
    assert!(session.edits_of(None, &figure.name, "Survival by NOVEL2 expression") == Edits::default());
    session.open(&crate::intake::examples::example("simulated").unwrap().files(&session.bundle), &values(&[])).unwrap();
    assert!(session.edits_of(None, &figure.name, &figure.title) == Edits::default());
}

#[test]
fn a_sheet_has_letters_and_a_legend_and_the_command_line_writes_it() {
    let (mut session, folder) = (cohort(), tempfile::tempdir().unwrap());
    for figure in [shown(&session, &[("gene", "NOVEL1")], "kaplan-meier"), scatter(), star(30), scatter()] {
        session.pin(None, figure, 0).unwrap();
    }
    let sheet = &mut std::rc::Rc::make_mut(&mut session.album).sheets[0];
    sheet.change(SheetChange::Span { panel: 2, span: 4 }).unwrap();
    sheet.change(SheetChange::Span { panel: 3, span: 2 }).unwrap();
    let svg = sheet.draw().svg();
    assert_eq!((svg::faults(&svg), svg::size(&svg)[0]), (Vec::new(), 183.0));
    let letters: Vec<[f64; 4]> =
        svg::texts(&svg).iter().filter(|text| text.points > 9.9).map(|text| text.bounds).collect();
    assert!(
        letters.len() == 4 && letters[0][1] == letters[1][1] && letters[2][1] == letters[3][1] && letters[2][1] > 100.0
    );

    fs::write(folder.path().join("p.oncowire"), session.to_project(String::new(), Keeping::AllFiles)).unwrap();
    command(folder.path(), "figures @/p.oncowire --out @/svg").unwrap();
    assert_eq!(fs::read_to_string(folder.path().join("svg/figure-1.svg")).unwrap(), svg);
    let legend = fs::read_to_string(folder.path().join("svg/figure-1-legend.txt")).unwrap();
    let first = legend.lines().nth(1).unwrap();
    assert!(
        first.starts_with("(a) Survival by NOVEL1") && first.contains(" patients, ") && first.contains("log-rank p = "),
        "{legend}"
    );
    command(folder.path(), "figures @/p.oncowire --format pdf --out @/pdf").unwrap();
    assert!(fs::read(folder.path().join("pdf/figure-1.pdf")).unwrap().starts_with(b"%PDF"));
}

#[test]
fn a_panel_that_names_a_sample_is_not_shown_once_ids_are_hidden() {
    let mut session = cohort();
    session.pin(None, shown(&session, &[("gene", "NOVEL1")], "kaplan-meier"), 0).unwrap();
    session.pin(None, Figure { title: "Profile of CASE-007".into(), is_patient_level: true, ..scatter() }, 1).unwrap();
    session.hides_ids = true;
    assert!(session.sheet(0).is_ok() && session.sheet(1).is_err() && session.album_files().is_err());
}

#[test]
fn the_command_line_repeats_the_edits_of_a_result() {
    let (mut session, folder) = (open_example("simulated"), tempfile::tempdir().unwrap());
    let index = keep(&mut session, "survival", &[]);
    let panels = session.show(Some(index), "kaplan-meier", &values(&[])).unwrap().panels;
    let Panel::Figure { source, .. } = &panels[0] else { panic!() };
    session
        .edit(Some(index), Figure::clone(&source.figure), edits(r#"{"words": {"Low": "Few"}, "heightMm": 30}"#))
        .unwrap();
    let files = exports(&session, index);
    fs::write(folder.path().join("edits.json"), &files["edits.json"]).unwrap();
    command(folder.path(), "survival --example simulated --edits @/edits.json --out @/out").unwrap();
    assert!(fs::read(folder.path().join("out/kaplan-meier.svg")).unwrap() == files["kaplan-meier.svg"]);
    assert!(svg::words(str::from_utf8(&files["kaplan-meier.svg"]).unwrap()).contains("Few: "));
}
