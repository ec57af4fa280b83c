use super::pages::text_of;
use crate::{
    methods::differential::tests::{small, stored},
    numeric::random::Random,
    stats::groups::{compare_ranks, compare_shares},
    testing::*,
};

#[test]
fn the_tests_of_characteristics_agree_with_r() {
    let (clinical, answers) = (read_columns(&stored("clinical.tsv")), read_columns(&stored("tests.tsv")));
    let codes = |name: &str| -> Vec<usize> {
        clinical[name].iter().map(|value| clinical[name].iter().position(|first| first == value).unwrap()).collect()
    };
    let (ages, random) = (parsed(&clinical["age"]), &mut Random::new(1, "", 0));
    let is_old: Vec<usize> = ages.iter().map(|&age| usize::from(age > 60.0)).collect();
    let found = [
        ("kruskal", compare_ranks(&ages, &codes("arm"), random)),
        ("wilcoxon", compare_ranks(&ages, &codes("sex"), random)),
        ("fisher", compare_shares(&codes("sex"), &is_old, random)),
        ("chi_square", compare_shares(&codes("sex").repeat(3), &codes("grade").repeat(3), random)),
    ];
    for (name, verdict) in found {
        assert_close(verdict.unwrap().p.probability(), parsed(&answers[name])[0], 1e-6);
    }
    // Four against four, fully apart, is 2 of the 70 ways to choose.
    let apart = [0, 0, 0, 0, 1, 1, 1, 1];
    assert_close(compare_shares(&apart, &apart, random).unwrap().p.probability(), 2.0 / 70.0, 1e-9);
    let ranks = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
    assert_close(compare_ranks(&ranks, &apart, random).unwrap().p.probability(), 2.0 / 70.0, 0.012);

    let table = text_of(&small("logs.tsv.gz"), "characteristics", &[("by", "arm")]);
    assert!(table.contains("a (n = 12)") && table.contains("Kruskal-Wallis"), "{table}");
}

#[test]
fn the_screen_gives_spearmans_correlation_and_leaves_out_what_it_adjusts_for() {
    let (mut session, answers) = (small("logs.tsv.gz"), read_columns(&stored("tests.tsv")));
    let genes = ("screened-genes", answers["gene"][0].as_str());
    let index = keep(&mut session, "association", &[genes, ("clinical-columns", "age")]);
    assert_close(numbers(&session.run(index).findings.tables[0], "r")[0], parsed(&answers["spearman"])[0], 1e-6);
    assert!(exports(&session, index).contains_key("association.svg"));
    let adjusted = run(&session, "association", &[genes, ("covariates", "age")]);
    // Litters have three samples each, which is too few.
    assert_eq!(adjusted.findings.tables[0].row_count(), ["arm", "sex", "grade"].len());
}
