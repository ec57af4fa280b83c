//! Made-up mutations for the simulated study: passengers everywhere, and four planted drivers.

use crate::{
    numeric::{random::Random, vector::row},
    study::{Table, simulated::Simulated},
};

const CODONS: usize = 500;
const USUAL_BURDEN: f64 = 12.0;
const TRUNCATING_SHARE: f64 = 0.12;
const HOTSPOT: usize = 12;

struct Call {
    gene: usize,
    sample: usize,
    codon: usize,
    is_truncating: bool,
}

/// A table in the form of a MAF. The drivers are the four rewired genes that shorten survival.
///
/// Two have a hotspot, in tumours where a hidden programme is high. Two are truncated where their own expression is low.
pub fn mutations(simulated: &Simulated) -> Table {
    let (study, random) = (&simulated.study, &mut Random::new(1, "simulated mutations", 0));
    let tumours = study.tumours();
    let mut calls = Vec::new();
    for &sample in &tumours {
        let burden = 1.0 + USUAL_BURDEN * libm::exp(0.7 * random.normal());
        for _ in 0..burden as usize {
            let (gene, codon) = (random.below(study.genes.len()), 1 + random.below(CODONS));
            calls.push(Call { gene, sample, codon, is_truncating: random.uniform() < TRUNCATING_SHARE });
        }
    }
    for (at, gene) in study.genes_among(&simulated.rewired.genes[..4]).into_iter().enumerate() {
        let is_truncating = at % 2 == 1;
        // The first regulators each follow a programme of their own.
        let (followed, sign) = if is_truncating { (gene, -1.0) } else { (at, 1.0) };
        let levels = study.standardised(&[followed], &tumours);
        for (&sample, &level) in tumours.iter().zip(row(&levels, 0)) {
            if sign * f64::from(level) + 0.4 * random.normal() > 1.0 {
                let codon = if is_truncating { 1 + random.below(CODONS) } else { HOTSPOT };
                calls.push(Call { gene, sample, codon, is_truncating });
            }
        }
    }
    let class = |call: &Call| if call.is_truncating { "Nonsense_Mutation" } else { "Missense_Mutation" };
    let change = |call: &Call| format!("p.G{}{}", call.codon, if call.is_truncating { "*" } else { "V" });
    Table::new("simulated-mutations", "")
        .genes("Hugo_Symbol", "", calls.iter().map(|call| call.gene))
        .samples("Tumor_Sample_Barcode", "", calls.iter().map(|call| call.sample))
        .text("Variant_Classification", "", calls.iter().map(class))
        .text("HGVSp_Short", "", calls.iter().map(change))
}
