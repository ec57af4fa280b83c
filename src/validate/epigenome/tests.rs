//! Epigenomic evidence against bedtools, a plain scan and a genome whose truth is known.

use std::collections::BTreeSet;

use crate::{
    analysis::Session,
    formats::source::Source,
    numeric::random::Random,
    stats::basic::pearson,
    study::{Findings, Genome, Motif, Peaks, Ranking},
    testing::{
        add_resource, assert_close, assert_refused, cells, file, grid, numbers, open_example, read_columns, run, show,
        texts, try_run,
    },
    validate::{
        enrichment::tests::stored,
        epigenome::scan::{MotifSearch, Pattern, Site, Stretch},
    },
};

const SMALL: [(&str, &str); 4] =
    [("build", "other"), ("motif-p", "1e-4"), ("case-chip", "CHIP_case.bed"), ("control-chip", "CHIP_control.bed")];

/// Each file's kind is recognised, and its role follows from its name.
fn small_genome() -> Session {
    let mut session = open_example("bladder");
    for entry in std::fs::read_dir(stored("epigenome")).unwrap().map(Result::unwrap) {
        if !["make.py", "expected.tsv"].contains(&entry.file_name().to_str().unwrap()) {
            session.add(&file(&entry.path())).unwrap();
        }
    }
    session
}

fn called(findings: &Findings, column: &str) -> BTreeSet<String> {
    let table = findings.table("factors").unwrap();
    texts(table, "factor")
        .iter()
        .zip(numbers(table, column))
        .filter(|&(_, q)| q < 0.05)
        .map(|(name, _)| name.clone())
        .collect()
}

#[test]
fn binding_and_promoters_match_bedtools() {
    let (mut session, expected) = (small_genome(), read_columns(&stored("epigenome/expected.tsv")));
    let mut compared = 0;
    for (rule, promoter) in [("h3k27ac", "upstream"), ("5kb", "around")] {
        let result = run(&session, "epigenome", &[&SMALL[..], &[("rule", rule), ("promoter", promoter)]].concat());
        let (findings, index) = (result.findings.clone(), session.keep(None, result).unwrap());
        let (genes, factors) = (findings.table("chromatin").unwrap(), findings.table("factors").unwrap());
        for row in (0..expected["rule"].len()).filter(|&row| [rule, promoter].contains(&expected["rule"][row].as_str()))
        {
            let [differential, shared] = ["differential", "shared"]
                .map(|column| expected[column][row].split_terminator(',').map(String::from).collect::<BTreeSet<_>>());
            let what = &expected["what"][row];
            if what == "promoter" {
                let open_in = |lines: &[&str]| -> BTreeSet<String> {
                    let rows = texts(genes, "gene").iter().zip(texts(genes, "promoter_open"));
                    rows.filter(|(_, open_in)| lines.contains(&open_in.as_str()))
                        .map(|(gene, _)| gene.clone())
                        .collect()
                };
                assert_eq!((open_in(&["case", "control"]), open_in(&["both"])), (differential, shared));
            } else {
                let panels = show(&session, index, "epigenome-factors", &[("factor", what)]);
                assert_eq!(
                    BTreeSet::from_iter(cells(grid(&panels, "differential-targets"), "gene").to_vec()),
                    differential
                );
                let place = texts(factors, "factor").iter().position(|factor| factor == what).unwrap();
                assert_eq!(numbers(factors, "shared")[place], shared.len() as f64, "{what}");
            }
            compared += 1;
        }
    }
    assert_eq!(compared, 14);
}

#[test]
fn the_planted_factors_are_found_and_no_others() {
    let mut session = open_example("simulated");
    session.keep(None, run(&session, "discern", &[("shuffles", "0")])).unwrap();
    let planted = |count: usize| (1..=count).map(|number| format!("PLANTED{number}")).collect::<BTreeSet<_>>();
    let result = run(&session, "epigenome", &[("build", "other")]);
    assert_eq!(called(&result.findings, "q"), planted(3));
    assert!(called(&result.findings, "strict_q").is_subset(&planted(3)));
    assert!(result.findings.cautions.iter().any(|caution| caution.contains("too short") && caution.contains("SHORT")));
    // The third factor's sites lie beyond 5 kb.
    assert_eq!(called(&run(&session, "epigenome", &[("build", "other"), ("rule", "5kb")]).findings, "q"), planted(2));

    let agreement = result.findings.table("agreement").unwrap();
    assert_eq!(texts(agreement, "score"), ["DISCERN", "Mean expression"]);
    let [scores, bound, differential] = ["score", "factors_bound", "factors_differential"]
        .map(|column| numbers(result.findings.table("chromatin").unwrap(), column));
    let (scores, shares): (Vec<f64>, Vec<f64>) = (0..1000)
        .filter(|&gene| bound[gene] > 0.0)
        .map(|gene| (scores[gene], differential[gene] / bound[gene]))
        .unzip();
    assert_close(numbers(agreement, "r")[0], pearson(&scores, &shares), 1e-12);
    assert!(numbers(agreement, "r")[0] > 0.0 && numbers(agreement, "r_p")[0] < 0.001);
    let pathways = result.findings.table("pathways").unwrap();
    for row in 0..4 {
        assert!(texts(pathways, "set")[row].starts_with("PLANTED"));
        assert!(numbers(pathways, "fold_after")[row] > 2.0 * numbers(pathways, "fold_before")[row]);
    }
    let index = session.keep(None, result).unwrap();
    for view in ["epigenome-factors", "epigenome-genes", "epigenome-pathways"] {
        assert!(show(&session, index, view, &[]).len() > 1);
    }

    let (mut genes, mut random) = (session.run(0).study.genes.clone(), Random::new(1, "test", 0));
    random.shuffle(&mut genes);
    add_resource::<Ranking>(&mut session, Source::from_bytes("shuffled.txt", genes.join("\n"))).unwrap();
    assert_eq!(called(&run(&session, "epigenome", &[("build", "other")]).findings, "q"), planted(0));
}

#[test]
fn motifs_of_any_length_are_found_on_both_strands_and_at_the_ends() {
    let mut random = Random::new(1, "test", 0);
    let words: Vec<Vec<usize>> =
        [9, 12, 17, 35, 64].map(|length| (0..length).map(|_| random.below(4)).collect()).into();
    let motif = |word: &[usize]| {
        let counts =
            word.iter().map(|&letter| [0, 1, 2, 3].map(|base| if base == letter { 50.0 } else { 0.0 })).collect();
        Motif { factor: String::new(), counts }
    };
    assert!(Pattern::new(&motif(&words[0][..8]), 1e-5).is_none(), "eight bases can never reach 1e-5");
    for (at, word) in words.iter().enumerate() {
        let forward: Vec<u8> = word.iter().map(|&base| b"ACGT"[base]).collect();
        let reverse: Vec<u8> = word.iter().rev().map(|&base| b"TGCA"[base]).collect();
        let stretch = |parts: &[&[u8]]| Stretch { chromosome: String::new(), start: 100, bases: parts.concat() };
        let stretches = vec![
            stretch(&[&forward, b"N", &reverse]),
            stretch(&[&forward[..4]]),
            stretch(&[&forward[4..]]),
            stretch(&[&forward[..4], b"N", &forward[5..]]),
        ];
        let patterns = words.iter().map(|word| Pattern::new(&motif(word), 1e-5).unwrap()).collect();
        let mut sites = MotifSearch { patterns, stretches }.all_sites();
        sites.retain(|site| site.pattern == at);
        assert_eq!(sites, [100, 101 + word.len() as u32].map(|start| Site { stretch: 0, start, pattern: at }));
    }
}

#[test]
fn files_that_do_not_belong_together_are_refused() {
    let mut session = small_genome();
    let refuse = |session: &Session, changed: &[(&str, &str)], words| {
        assert_refused(try_run(session, "epigenome", &[&SMALL[..], changed].concat()), words);
    };
    refuse(&session, &[("build", "")], "--build");
    refuse(&session, &[("build", "GRCh37"), ("start-sites", "grch38")], "bundled start sites are for GRCh38");
    refuse(&session, &[("build", "GRCh38"), ("start-sites", "grch38")], "Only 0 of the 60");
    refuse(&session, &[("control-open", "")], "one cell line only");
    refuse(&session, &[("control-open", "case-open.bed")], "same open chromatin");
    refuse(&session, &[("genome", "")], "Motifs need the genome");
    refuse(&session, &[("control-chip", "control-open.bed")], "No factor has ChIP peaks in both");
    refuse(&session, &[("case-chip", "CHIP_case.bed,CHIP_control.bed")], "would both count as the factor CHIP");
    for (text, words) in [
        ("track name=a db=hg19\nchr1\t5\t9\n", "says that it is on hg19"),
        ("chr1\t900000\t900100\n", "past the end of chromosome 1"),
        ("scaffold_9\t5\t9\n", "match none"),
    ] {
        let added = add_resource::<Peaks>(&mut session, Source::from_bytes("odd.bed", text)).unwrap();
        refuse(&session, &[("case-open", &added.name()), ("build", "GRCh38")], words);
    }
}

#[test]
fn genes_on_a_chromosome_that_a_file_lacks_are_left_out() {
    let mut session = small_genome();
    add_resource::<Genome>(&mut session, Source::from_bytes("one.fa", format!(">chr1\n{}\n", "ACGT".repeat(40_000))))
        .unwrap();
    let findings = run(&session, "epigenome", &SMALL).findings;
    let on_first = read_columns(&stored("epigenome/starts.tsv"))["chrom"].iter().filter(|name| *name == "chr1").count();
    assert_eq!(findings.table("chromatin").unwrap().row_count(), on_first);
    assert!(findings.cautions[0].starts_with(&format!("{} of the 60", 60 - on_first)));
}

#[test]
fn no_table_is_written_twice() {
    let mut session = open_example("simulated");
    session.keep(None, run(&session, "survival", &[])).unwrap();
    let index = session.keep(None, run(&session, "epigenome", &[("build", "other")])).unwrap();
    let files = crate::analysis::output_files(&session, index, &Default::default()).unwrap();
    assert!(["agreement.tsv", "pathways.tsv"].iter().all(|name| files.iter().any(|file| file.name == *name)));
    assert_eq!(files.iter().map(|file| &file.bytes).collect::<BTreeSet<_>>().len(), files.len());
}
