//! The report, and the folder of several results.

use crate::{analysis::nested_files, testing::*};

#[test]
fn the_report_leads_with_findings_and_the_folder_draws_common_views_once() {
    let mut session = open_example("simulated");
    let runs: [(&str, &[(&str, &str)]); 4] =
        [("survival", &[]), ("discern", &[("shuffles", "0")]), ("sparrow", &[]), ("consensus", &[])];
    let results = runs.map(|(analysis, settings)| keep(&mut session, analysis, settings));
    let files = nested_files(&session, &results).unwrap();
    let named = |name: &str| files.iter().filter(|file| file.name.rsplit('/').next() == Some(name)).count();
    assert_eq!((named("roc.svg"), named("report.html"), named("genes.tsv")), (1, 4, 4));

    let text = |name: &str| str::from_utf8(&files.iter().find(|file| file.name == name).unwrap().bytes).unwrap();
    let (paper, appendix) = text("report.html").split_once("<h2 id=\"Appendix\">").unwrap();
    assert_eq!(paper.matches("<svg").count(), 3);
    let (_, methods) = paper.split_once("<h2 id=\"Methods\">").unwrap();
    for part in ["Expression was given on a log scale", "<b>DISCERN [", "<b>SPARROW [", "Grechkin"] {
        assert!(methods.contains(part), "{part}");
    }
    assert!(appendix.contains("href=\"discern/report.html\""));

    // SPARROW ranks only the regulators, none of which was planted, and the figure says so.
    let legend = crate::figures::tests::svg::words(text("compare-roc.svg"));
    assert!(
        ["Consensus: AUC", "DISCERN: AUC", "SPARROW has no curve"].iter().all(|name| legend.matches(name).count() == 1),
        "{legend}"
    );
}
