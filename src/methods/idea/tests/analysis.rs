use super::{add, cell, open};
use crate::{
    analysis::{Panel, Session},
    cli::{self, Driver},
    methods::idea::outcome::Outcome,
    numeric::random::Random,
    stats::tests::information::slow,
    testing::{self, assert_close, displayed, numbers, run, try_run, values},
};

/// 60 samples. In "lesion", the first 10, CENTRE and its 8 targets rise together; BOSS modulates 6 of those edges.
/// "other" is nothing special.
fn small_study() -> Session {
    let random = &mut Random::new(1, "small study", 0);
    let mut gene = |name: String, shift: f64| {
        (name, Vec::from_iter((0..60).map(|sample| 8.0 + random.normal() + if sample < 10 { shift } else { 0.0 })))
    };
    let mut genes = vec![gene("CENTRE".into(), 5.0), gene("BOSS".into(), 0.0), gene("LONER".into(), 9.0)];
    genes.extend((0..100).map(|number| gene(format!("GENE{number}"), if number < 8 { 5.0 } else { 0.0 })));
    genes.push(("FLAT".into(), (0..60).map(|sample| if sample < 55 { 6.0 } else { 7.0 }).collect()));
    let mut session = open(&genes, |sample| ["lesion", "other", "rest"][(sample / 10).min(2)].into());
    let mut network = String::from("gene_a\tgene_b\ttype\tmodulator\nFLAT\tCENTRE\tpp\t\nGENE0\tCENTRE\tpp\t\n");
    network
        .extend((0..12).map(|number| format!("CENTRE\tGENE{number}\tpd\t{}\n", if number < 6 { "BOSS" } else { "" })));
    network.extend((12..96).flat_map(|a| (1..4).map(move |step| format!("GENE{a}\tGENE{}\tpp\t\n", a + step))));
    add(&mut session, "network.tsv", &network);
    session
}

/// Fisher's upper tail by plain sums.
fn tail(hits: usize, total: usize, marked: usize, drawn: usize) -> f64 {
    let choose = |n: usize, k: usize| (0..k).map(|step| (n as f64 - step as f64) / (step + 1) as f64).product::<f64>();
    (hits..=drawn.min(marked)).map(|k| choose(marked, k) * choose(total - marked, drawn - k)).sum::<f64>()
        / choose(total, drawn)
}

#[test]
fn changes_and_scores_follow_their_definitions() {
    let mut session = small_study();
    let result = run(&session, "idea", &[("case", "lesion")]);
    let (study, genes, outcome) =
        (&result.study, &result.findings.tables[0], result.findings.detail::<Outcome>().unwrap());
    let (phenotype, edges) = (&outcome.phenotypes[0], &outcome.tested.edges);
    assert_eq!(edges.len(), 12 + 84 * 3, "a pair of several kinds is tested once");
    let (all, rest) =
        (Vec::from_iter(0..60), Vec::from_iter((0..60).filter(|at| !phenotype.group.samples.contains(at))));
    for (number, edge) in edges.iter().enumerate() {
        let within = |samples: &[usize]| {
            let [x, y] =
                edge.map(|gene| Vec::from_iter(study.expression(gene as usize, samples).into_iter().map(f64::from)));
            slow(&x, &y)
        };
        assert_close(outcome.change(phenotype, number).into(), within(&all) - within(&rest), 1e-6);
    }

    assert_eq!(displayed(genes, "gene", study)[..2], ["CENTRE", "BOSS"]);
    let [gains, losses] =
        ["gains", "losses"].map(|name| numbers(result.findings.table("phenotypes").unwrap(), name)[0] as usize);
    assert!(gains >= 6 && losses == 0, "{gains} gains and {losses} losses");
    for (row, column, degree) in [(0, "edges_gained", 12), (1, "modulated_gained", 6)] {
        let p = tail(numbers(genes, column)[row] as usize, edges.len(), gains, degree);
        assert_close(numbers(genes, "score")[row], -libm::log(p), 1e-8);
    }
    let row = |gene| ["rank", "score", "status"].map(|column| cell(genes, gene, column, study));
    assert_eq!(row("LONER"), ["NA", "NA", "not in the network"]);
    assert_eq!(row("FLAT"), ["NA", "NA", "mostly tied or missing"]);
    assert_eq!(row("GENE50"), ["NA", "0", "tested"]);
    assert!(cell(genes, "LONER", "de_rank", study).parse::<u32>().unwrap() <= 10, "it is one of ten raised genes");

    let index = session.keep(None, result).unwrap();
    for view in
        session.views(Some(index)).iter().filter(|view| view.id.starts_with("idea") || view.id == "sample-clusters")
    {
        let shown = session.show(Some(index), view.id, &values(&[])).unwrap();
        assert!(shown.problem.is_none() && !shown.panels.is_empty(), "{}: {:?}", view.id, shown.problem);
    }
    let shown = session.show(Some(index), "idea-gene", &values(&[("gene", "LONER")])).unwrap();
    assert!(matches!(&shown.panels[0], Panel::Caution { text } if text.contains("LONER is not in the network")));
}

#[test]
fn all_phenotypes_give_the_mean_of_each_alone_on_any_number_of_threads() {
    let session = small_study();
    let settings = [("level", "sensitive"), ("random-phenotypes", "2")];
    let all = Driver::quiet(1).unwrap().run(&session, "idea", &values(&settings)).unwrap();
    assert_eq!(all.recipe, run(&session, "idea", &settings).recipe);
    let hub = |result: &crate::analysis::Run, table: &str| {
        let table = result.findings.table(table).unwrap();
        numbers(table, "score")[table.find_row("CENTRE", &result.study).unwrap()]
    };
    let alone =
        ["lesion", "other", "rest"].map(|case| run(&session, "idea", &[("case", case), ("random-phenotypes", "0")]));
    assert_close(hub(&all, "genes"), alone.iter().map(|one| hub(one, "genes-sensitive")).sum::<f64>() / 3.0, 1e-9);
    assert!(alone[1].findings.summary.starts_with("No edge is called at the strict level in other"));
    assert!(alone[1].findings.cautions[0].contains("sensitive level"));
}

#[test]
fn what_cannot_be_tested_is_refused_with_its_cause() {
    let mut session = small_study();
    let problem =
        |session: &Session, settings: &[(&str, &str)]| try_run(session, "idea", settings).err().unwrap().to_string();
    let few = [("subset-column", "phenotype"), ("subset", "lesion,other"), ("case", "lesion")];
    assert!(problem(&session, &few).contains("\"lesion\" has 10 of the 20 samples"), "{}", problem(&session, &few));
    assert!(problem(&session, &[("case", "lesion"), ("control", "lesion")]).contains("other than the phenotype"));
    add(&mut session, "foreign.sif", "YAL001C pp YBR002W\n");
    assert!(problem(&session, &[]).contains("None of the network's genes (such as YAL001C"));
}

#[test]
fn planted_hubs_and_the_modulator_are_found() {
    let result = run(&Session::new(cli::bundle()).unwrap(), "simulate-idea", &[("random-phenotypes", "20")]);
    let (planted, triples) = (&result.findings.tables[0], &result.findings.tables[1]);
    assert!(numbers(planted, "rank_sensitive").iter().all(|&rank| rank <= 4.0));
    let strict = numbers(planted, "rank_strict");
    assert!([0, 1, 3].iter().all(|&raised| strict[raised] <= 3.0), "{strict:?}");
    assert!(numbers(planted, "de_rank")[2] > 100.0, "differential expression misses the quiet hub");
    let modulators = displayed(triples, "modulator", &result.study);
    assert!(modulators.len() >= 25 && modulators.iter().all(|name| name == "MODULATOR"), "{modulators:?}");
}

/// Correlated counts, about half of them zero, in a file whose meaningless phenotypes are runs of samples.
#[test]
fn random_phenotypes_are_seldom_called_on_sparse_counts() {
    let random = &mut Random::new(1, "sparse counts", 0);
    let programmes = Vec::from_iter((0..5).map(|_| Vec::from_iter((0..160).map(|_| random.normal()))));
    let gene = |gene: usize| {
        let (loading, level) = (random.between(0.0, 2.0), random.between(-0.8, 1.0));
        let count = |shared: &f64| libm::exp(level + loading * shared + random.normal()).floor();
        (format!("GENE{gene}"), programmes[gene % 5].iter().map(count).collect())
    };
    let genes: Vec<(String, Vec<f64>)> = (0..400).map(gene).collect();
    assert!(genes.iter().flat_map(|(_, counts)| counts).filter(|&&count| count == 0.0).count() > 160 * 400 * 2 / 5);
    let mut session = open(&genes, |sample| format!("run{}", sample / 8));
    let edges: String =
        (0..390).flat_map(|a| [1, 2, 5, 10].map(|step| format!("GENE{a} pp GENE{}\n", a + step))).collect();
    add(&mut session, "network.sif", &edges);
    let result = run(&session, "idea", &[("random-phenotypes", "300")]);
    let outcome = result.findings.detail::<Outcome>().unwrap();
    assert!(outcome.information.len() > 1000 && outcome.phenotypes.len() == 20);
    let sorted_called =
        outcome.phenotypes.iter().filter(|one| outcome.call_counts(one, outcome.level) != [0, 0]).count();
    let chance = &outcome.phenotypes[0];
    assert!(
        sorted_called <= 1 && chance.random_with_calls() <= 15,
        "{sorted_called} of 20, {} of 300",
        chance.random_with_calls()
    );
    let sensitive = chance.chance.iter().map(|one| one.call_counts[1]).sum::<usize>() as f64;
    let rate = sensitive / (300.0 * outcome.information.len() as f64);
    assert!((0.0005..0.0015).contains(&rate), "the sensitive level calls {rate} of the edges");
}

#[test]
fn the_bundled_network_has_the_major_factors_and_says_what_it_lacks() {
    let result =
        run(&testing::open_example("leukaemia"), "idea", &[("case", "B-E2A-PBX1"), ("random-phenotypes", "0")]);
    assert!(result.findings.cautions.last().unwrap().ends_with("has no modulators."));
    let tested = &result.findings.detail::<Outcome>().unwrap().tested;
    assert!(["MEF2C", "MYC", "STAT3", "TP53"].iter().all(|gene| tested.is_factor[result.study.gene(gene).unwrap()]));
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn the_b_cell_network_finds_abl1_and_does_not_hold_pbx1() {
    let mut session = testing::open_example("leukaemia");
    session.add(&testing::file(&testing::data("networks/network_bcell_interactome.tsv.gz"))).unwrap();
    let result = run(&session, "idea", &[("case", "B-BCR-ABL"), ("random-phenotypes", "0")]);
    let genes = &result.findings.tables[0];
    assert!(result.findings.cautions[0].contains("The sensitive level calls"));
    let rank = |column| cell(genes, "ABL1", column, &result.study).parse::<u32>().unwrap();
    assert!(rank("rank_sensitive") <= 2, "first or second, depending on the null's draws");
    assert_eq!(rank("de_rank"), 2, "as limma-trend ranks it");
    assert_eq!(cell(genes, "PBX1", "status", &result.study), "not in the network");
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn random_phenotypes_are_seldom_called_in_real_b_cells() {
    let mut session = testing::open_study("bcell-100");
    session.add(&testing::file(&testing::data("networks/network_bcell_interactome.tsv.gz"))).unwrap();
    let result = run(&session, "idea", &[("case", "HCL"), ("random-phenotypes", "200")]);
    let outcome = result.findings.detail::<Outcome>().unwrap();
    assert!(outcome.phenotypes[0].random_with_calls() <= 10);
    assert!(outcome.call_counts(&outcome.phenotypes[0], outcome.level)[1] > 20);
}
