//! Drug response, from the table to the tests.

use crate::{
    Result,
    analysis::{Run, Session},
    cli,
    formats::source::Source,
    intake::{examples::doses::MARKER, readers},
    methods::sparrow::tests::{reference, rows, study, table_text, view},
    numeric::vector::Moments,
    stats::regression::Sigmoid,
    study::{Cells, Doses, Origin, Resource},
    testing::{assert_close, assert_has, numbers, open_example, run, try_run},
};

fn digest(text: &str) -> Result<String> {
    let entries =
        readers::entries(&Source::from_bytes("plate.csv", text), &cli::bundle().gene_names()?, &Origin::User)?;
    assert_eq!(entries[0].kind, Doses::kind());
    Ok(entries[0].content()?.digest())
}

#[test]
fn a_table_reads_the_same_however_it_was_typed() {
    let clean = digest("sample\tdrug\tdose\tviability\nA\tX\t1e-8\t0.95\nA\tX\t1e-6\t0.407\n").unwrap();
    for text in [
        "Viability (%),Drug name,Drug concentration,Patient ID\n40.7,X,1 µM,A\n100,x,0,A\n95,x,10nM,a\nNA,X,3 uM,A\n",
        "Sample;Compound;Dose;Dose unit;Viability\r\nB;X;0,01;uM;95%\r\nB;X;1000;nM;40,7 %\r\n",
    ] {
        assert_eq!(digest(text).unwrap(), clean, "{text}");
    }
}

#[test]
fn a_bad_table_is_refused_with_its_cause() {
    let header = "sample,drug,dose,viability\n";
    for (text, cause) in [
        (format!("{header}A,X,high,1\n"), "line 2, column 3"),
        (format!("{header}A,X,-6,1\n"), "is not a dose"),
        (format!("{header}A,X,1,alive\n"), "is not a viability"),
        (format!("{header},X,1,1\n"), "Name the sample"),
        (format!("{header}A,X,1,52000\n"), "relative to the control"),
        (format!("{header}A,X,1 nM,1\nA,X,2,1\n"), "another unit"),
        (header.into(), "no measurement"),
        ("well,drug,dose,viability\nA,X,1,1\n".into(), "no column \"sample\""),
        ("sample,drug,log dose,viability\nA,X,1,1\n".into(), "logarithms"),
        ("sample,drug,dose,viability 1,viability 2\nA,X,1,1,1\n".into(), "a row each"),
    ] {
        assert_has(&digest(&text).unwrap_err().to_string(), cause);
    }
}

/// A study whose samples have these midpoints and batches, under one drug.
fn treated(midpoints: impl Iterator<Item = (f64, &'static str)>) -> Session {
    let (mut session, mut text) =
        (study(&rows(&reference(), 0..20), 20, None), "sample,drug,dose,viability,batch\n".to_string());
    for (sample, (midpoint, batch)) in midpoints.enumerate() {
        let curve = Sigmoid { low: 0.0, high: 1.0, slope: 1.0, midpoint };
        for step in 0..7 {
            let dose = -8.0 + 0.5 * f64::from(step);
            text += &format!("S{sample},X,{},{},{batch}\n", libm::exp10(dose), curve.at(dose));
        }
    }
    session.add(&Source::from_bytes("doses.csv", text)).unwrap();
    session
}

fn of_sample(result: &Run, table: &str, sample: &str, column: &str) -> f64 {
    let table = result.findings.table(table).unwrap();
    numbers(table, column)[table.find_row(sample, &result.study).unwrap()]
}

#[test]
fn summaries_follow_their_definitions_and_censoring_is_flagged() {
    let midpoints = [-6.5, -4.5, -8.5, 30.0].into_iter().chain((0..10).map(|step| -7.0 + 0.1 * f64::from(step)));
    let result = run(&treated(midpoints.map(|midpoint| (midpoint, ""))), "drug-response", &[]);
    let middle = [("ic50", -6.5), ("ec50", -6.5), ("amax", 0.96935), ("auc", 0.5), ("activity_area", 3.5)];
    middle
        .into_iter()
        .for_each(|(column, value)| assert_close(of_sample(&result, "curves", "S0", column), value, 1e-4));
    assert_eq!(["S1", "S2", "S3"].map(|sample| of_sample(&result, "curves", sample, "ic50")), [-5.0, -8.0, -5.0]);
    assert!(of_sample(&result, "curves", "S3", "ec50").is_nan());
    for flags in
        ["IC50 above range; EC50 above range", "IC50 below range; EC50 below range", "flat; IC50 above range\n"]
    {
        assert_has(&table_text(&result, "curves"), flags);
    }
    assert_has(&result.findings.cautions.concat(), "3 of 14 samples lies outside");
}

#[test]
fn one_drugs_batches_are_centred() {
    let midpoints =
        (0..24).map(|at| (-7.5 + 0.05 * f64::from(at % 12) + f64::from(at / 12), if at < 12 { "a" } else { "b" }));
    let session = treated(midpoints);
    let gap = |correct| {
        let result = run(&session, "drug-response", &[("correct-batches", correct)]);
        of_sample(&result, "responses", "S12", "ic50") - of_sample(&result, "responses", "S0", "ic50")
    };
    assert_close(gap("true"), 0.0, 1e-4);
    assert_close(gap("false"), 1.0, 1e-4);
}

#[test]
fn mostly_censored_responses_get_no_huber_test_and_few_samples_none() {
    let result = run(&treated((0..20).map(|at| (-6.0 + 0.15 * f64::from(at), ""))), "drug-response", &[]);
    assert!(numbers(&result.findings.tables[0], "huber_p").iter().all(|p| p.is_nan()));
    assert_has(&result.findings.cautions.concat(), "no Huber regression");
    let few = try_run(&treated([(-6.0, ""); 5].into_iter()), "drug-response", &[]);
    assert_has(&few.err().unwrap().to_string(), "Too few samples: 5 tumours");
}

#[test]
fn the_simulated_marker_is_found_for_its_drug_alone() {
    let mut session = open_example("simulated");
    let result = run(&session, "drug-response", &[("adjust-for", "stage,age")]);
    assert_eq!(result.findings.rankings[0].genes[0], MARKER);
    assert_has(&result.findings.methods, "removed by ComBat");
    let genes = &result.findings.tables[0];
    assert!(numbers(genes, "q")[0] < 0.01 && numbers(genes, "huber_q")[0] < 0.01 && numbers(genes, "slope")[0] < 0.0);
    assert_has(&run(&session, "drug-response", &[("drug", "drug-B")]).findings.summary, "0 of 150 genes");
    let alone = run(&session, "drug-response", &[("adjust-for", "stage,age"), ("genes", MARKER)]);
    assert_eq!(numbers(&alone.findings.tables[0], "q"), numbers(genes, "p")[..1]);

    let Some(Cells::Text(batches)) = result.findings.table("curves").unwrap().cells("batch") else { panic!() };
    let gap = |table: &str| {
        let values = numbers(result.findings.table(table).unwrap(), "ic50");
        let of = |batch: &str| (0..60).filter(|&at| batches[at] == batch).map(|at| values[at]).collect::<Vec<_>>();
        (Moments::of(&of("first")).mean - Moments::of(&of("second")).mean).abs()
    };
    assert!(gap("responses") < gap("curves") / 2.0, "{} {}", gap("responses"), gap("curves"));

    let index = session.keep(None, result.clone()).unwrap();
    assert_has(&view(&session, index, "drug-association", &[]), "among 150 genes");
    assert_has(&view(&session, index, "dose-curves", &[("drug-drawn", "drug-C")]), "\tdrug-C\t");
    let joint = view(&session, index, "drug-survival", &[]);
    let line = joint.lines().find(|line| line.starts_with(&format!("{MARKER}\t"))).unwrap();
    let cells: Vec<f64> = line.split('\t').flat_map(str::parse).collect();
    let product = cells[0] * cells[2];
    assert_close(cells[3] / (product * (1.0 - libm::log(product))), 1.0, 1e-4);

    let ranked = run(&session, "sparrow", &[]);
    session.keep(None, ranked).unwrap();
    assert_has(&run(&session, "drug-response", &[("top", "20")]).findings.methods, "top genes of a ranking");
}
