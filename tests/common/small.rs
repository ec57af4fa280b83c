//! Small made-up studies, as files.

use oncowire::{analysis::Source, stats::Random};

pub const GENES: usize = 60;
pub const SAMPLES: usize = 80;

pub fn matrix(seed: u64) -> Source {
    let random = &mut Random::new(seed, "small matrix", 0);
    let shared: Vec<f64> = (0..SAMPLES).map(|_| random.normal()).collect();
    let mut text = (0..SAMPLES).fold("gene".to_string(), |line, sample| format!("{line}\tCASE-{sample:02}"));
    for gene in 0..GENES {
        text += &format!("\nG{gene:02}");
        shared
            .iter()
            .for_each(|shared| text += &format!("\t{:.3}", 8.0 + shared * (gene % 3) as f64 + random.normal()));
    }
    Source::from_bytes("expression.tsv", text).with_kind("expression")
}

/// Two endpoints and two arms, and the `site` too if that is asked for.
pub fn clinical(seed: u64, has_site: bool) -> Source {
    let random = &mut Random::new(seed, "small clinical", 0);
    let mut text =
        format!("sample\tarm\tos_months\tos_event\tpfs_months\tpfs_event{}", if has_site { "\tsite" } else { "" });
    for sample in 0..SAMPLES {
        text += &format!("\nCASE-{sample:02}\t{}", ["A", "B"][sample % 2]);
        for _ in 0..2 {
            text += &format!("\t{:.1}\t{}", random.between(1.0, 90.0), u8::from(random.uniform() < 0.7));
        }
        text += if has_site { ["\tnorth", "\tsouth", "\tsouth"][sample % 3] } else { "" };
    }
    Source::from_bytes("clinical.tsv", text).with_kind("clinical")
}

pub fn list(name: &str, genes: impl Iterator<Item = usize>) -> Source {
    Source::from_bytes(name, genes.map(|gene| format!("G{gene:02}\n")).collect::<String>()).with_kind("gene list")
}

/// A ring of genes, each also linked to the one `step` further on.
pub fn network(step: usize) -> Source {
    let edges =
        (0..GENES).flat_map(|gene| [1, step].map(|step| format!("G{gene:02}\tG{:02}\n", (gene + step) % GENES)));
    Source::from_bytes("network.tsv", format!("gene_a\tgene_b\n{}", edges.collect::<String>())).with_kind("network")
}

pub fn files(seed: u64, has_site: bool) -> Vec<Source> {
    vec![matrix(seed), clinical(seed, has_site), list("tfs.txt", 0..10), list("drivers.txt", 5..25)]
}

pub const DISCERN: &[(&str, &str)] =
    &[("group", "arm"), ("case", "A"), ("control", "B"), ("lambda", "0.1,0.1"), ("shuffles", "4")];

/// Log values without a pattern.
pub fn noise(row: usize, column: usize) -> f64 {
    2.0 + ((row * 37 + 11) * (column * column * 53 + column + 29) % 997) as f64 / 100.0
}

/// A table with a row for each of the patients P1, P2 and so on.
pub fn sheet(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", (1..=count).map(|number| format!("P{number},{}\n", row(number))).collect::<String>())
}
