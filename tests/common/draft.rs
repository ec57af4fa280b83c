//! Studies of noise, as files, with whatever columns and faults a test needs.

use super::open_with;
use oncowire::{
    analysis::{Session, Source},
    stats::Random,
};

pub struct Draft {
    pub genes: Vec<String>,
    /// Each sample's log values.
    pub profiles: Vec<Vec<f64>>,
    columns: Vec<(&'static str, Vec<String>)>,
}

impl Draft {
    /// Samples `S0`, `S1`... and genes `MADEUP0`, `MADEUP1`..., each gene at a level of its own.
    pub fn new(genes: usize, samples: usize) -> Self {
        let random = &mut Random::new(1, "made-up study", 0);
        let levels: Vec<f64> = (0..genes).map(|_| random.between(5.0, 12.0)).collect();
        Self {
            genes: (0..genes).map(|gene| format!("MADEUP{gene}")).collect(),
            profiles: (0..samples)
                .map(|_| levels.iter().map(|level| level + 0.7 * random.normal()).collect())
                .collect(),
            columns: Vec::new(),
        }
    }

    /// Only the first gene goes with survival.
    pub fn with_one_prognostic_gene() -> Self {
        Self::new(300, 120)
            .column("os_days", |sample| 10 + 9 * sample)
            .column("os_event", |sample| u8::from(sample % 5 != 0))
            .column("age", |sample| 40 + sample * 7 % 31)
            .shifted(|gene, sample| if gene == 0 { sample as f64 / 40.0 } else { 0.0 })
    }

    pub fn column<T: ToString>(mut self, name: &'static str, value: impl FnMut(usize) -> T) -> Self {
        let values = (0..self.profiles.len()).map(value).map(|value| value.to_string()).collect();
        self.columns.push((name, values));
        self
    }

    /// Survival that has nothing to do with the genes.
    pub fn with_survival(self) -> Self {
        let random = &mut Random::new(1, "survival", 0);
        self.column("os_days", |_| 1 + random.below(2000)).column("os_event", |_| u8::from(random.uniform() < 0.7))
    }

    /// Adds to each value, given its gene and its sample.
    pub fn shifted(mut self, shift: impl Fn(usize, usize) -> f64) -> Self {
        for (sample, profile) in self.profiles.iter_mut().enumerate() {
            profile.iter_mut().enumerate().for_each(|(gene, value)| *value += shift(gene, sample));
        }
        self
    }

    pub fn files(&self) -> Vec<Source> {
        let line = |first: &str, cells: Vec<String>| [vec![first.to_string()], cells].concat().join("\t") + "\n";
        let ids: Vec<String> = (0..self.profiles.len()).map(|sample| format!("S{sample}")).collect();
        let mut matrix = line("gene", ids.clone());
        for (gene, name) in self.genes.iter().enumerate() {
            matrix += &line(name, self.profiles.iter().map(|profile| format!("{:.3}", profile[gene])).collect());
        }
        let mut table = line("sample", self.columns.iter().map(|(name, _)| name.to_string()).collect());
        for (sample, id) in ids.iter().enumerate() {
            table += &line(id, self.columns.iter().map(|(_, values)| values[sample].clone()).collect());
        }
        vec![
            Source::from_bytes("expression.tsv", matrix).with_kind("expression"),
            Source::from_bytes("clinical.tsv", table).with_kind("clinical"),
        ]
    }

    pub fn open(&self) -> Session {
        open_with(&self.files(), &[])
    }
}
