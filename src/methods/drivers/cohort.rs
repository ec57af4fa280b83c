//! The tumours that an assay has measured, with what gives each its chance of a lesion.

use crate::{
    contract::{Field, field},
    numeric::rank::mid_ranks,
    stats::{basic::pick, binary::Background},
    study::{Design, Group, Lesion, LesionKind, Study, quality::maleness},
};

/// With fewer tumours, no lesion is tested.
pub const LEAST_TUMOURS: usize = 20;
const LEAST_ALTERED_SHARE: f64 = 0.02;
/// In a smaller panel a tumour's count of mutations is mostly its drivers, and says nothing of its burden.
const LEAST_GENES_FOR_BURDEN: usize = 200;
/// A log2 ratio beyond this counts towards the share of a genome that is gained or lost.
const LOW_LEVEL: f32 = 0.2;

pub fn least_altered() -> Field<usize> {
    field::count("Altered in at least", 3..=1000).default(5).advanced()
}

pub struct Tumours {
    /// Samples of the study, in rising order.
    pub samples: Vec<usize>,
    /// One more than each tumour's mutations, or than the percentage of its genes that are gained or lost.
    pub burdens: Vec<f64>,
    pub background: Background,
    /// How many must have a lesion for it to be a candidate.
    pub least_altered: usize,
}

impl Tumours {
    /// The design's sequenced tumours, if they are enough.
    pub fn sequenced(study: &Study, design: &Design, least_altered: usize) -> Option<Self> {
        let assay = study.assays.mutations.as_ref()?;
        let mut samples = design.samples();
        samples.retain(|&sample| assay.is_sequenced[sample]);
        let counts =
            if assay.genes.len() >= LEAST_GENES_FOR_BURDEN { assay.burdens() } else { vec![0; study.samples.len()] };
        let burdens = samples.iter().map(|&sample| 1.0 + counts[sample] as f64).collect();
        Self::new(study, design, samples, burdens, least_altered)
    }

    /// The design's tumours with copy number, if they are enough.
    pub fn with_copy_number(study: &Study, design: &Design, least_altered: usize) -> Option<Self> {
        let assay = study.assays.copy_number.as_ref()?;
        let mut samples = design.samples();
        samples.retain(|&sample| assay.is_measured(sample));
        let mut changed = vec![0u32; study.samples.len()];
        for ratios in assay.values.rows() {
            changed.iter_mut().zip(ratios).for_each(|(count, ratio)| *count += u32::from(ratio.abs() > LOW_LEVEL));
        }
        let percentage = |sample: usize| 100.0 * f64::from(changed[sample]) / assay.genes.len() as f64;
        let burdens = samples.iter().map(|&sample| 1.0 + percentage(sample)).collect();
        Self::new(study, design, samples, burdens, least_altered)
    }

    fn new(study: &Study, design: &Design, samples: Vec<usize>, burdens: Vec<f64>, least: usize) -> Option<Self> {
        if samples.len() < LEAST_TUMOURS {
            return None;
        }
        // Burden leaves its own mark on expression, which every long gene would otherwise be credited with.
        let shares: Vec<f64> = mid_ranks(&burdens).iter().map(|rank| rank / samples.len() as f64).collect();
        let mut covariates = vec![
            burdens.iter().map(|&burden| libm::log(burden)).collect(),
            shares.clone(),
            shares.iter().map(|share| share * share).collect(),
            shares.iter().map(|share| share * share * share).collect(),
        ];
        // Only men can have a mutation on the Y chromosome.
        if let Some(maleness) = maleness(study, &samples) {
            covariates.push(maleness);
        }
        covariates.extend(design.model_columns(&samples));
        let least_altered = least.max((LEAST_ALTERED_SHARE * samples.len() as f64).ceil() as usize);
        Some(Self { background: Background::new(&burdens, &covariates), samples, burdens, least_altered })
    }

    /// Whether each has a lesion, where that is known.
    pub fn status(&self, lesion: &Lesion, study: &Study) -> Vec<Option<bool>> {
        lesion.status(&study.assays).map_or(vec![None; self.samples.len()], |status| pick(&status, &self.samples))
    }

    /// Those of the genes that enough of these tumours have a mutation in.
    pub fn candidates(&self, study: &Study, genes: &[usize]) -> Vec<usize> {
        let is_candidate = |gene: &usize| {
            let status = self.status(&Lesion::new(&study.genes[*gene], LesionKind::Mutation), study);
            altered_count(&status) >= self.least_altered
        };
        genes.iter().copied().filter(is_candidate).collect()
    }
}

pub fn altered_count(status: &[Option<bool>]) -> usize {
    status.iter().filter(|&&known| known == Some(true)).count()
}

/// Those of some samples that lack a lesion, and those that have it.
pub fn by_status(lesion: &Lesion, samples: &[usize], study: &Study) -> [Group; 2] {
    let (status, levels) = (lesion.status(&study.assays).unwrap_or_default(), lesion.kind.levels());
    [(levels.unaltered, false), (levels.altered, true)].map(|(name, is_altered)| Group {
        name: name.into(),
        samples: samples.iter().copied().filter(|&sample| status.get(sample) == Some(&Some(is_altered))).collect(),
    })
}
