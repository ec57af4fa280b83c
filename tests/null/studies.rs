//! Studies made from real cohorts, in which the truth is known: there is nothing to find, or only what was planted.

use std::fmt::Write;

use oncowire::{
    analysis::{Session, Source},
    cli,
    stats::{Moments, Random},
    study::{GeneSets, Study},
};

/// Signals are planted in this set's genes, which are co-expressed and interact in the bundled network.
const PLANTED_SET: &str = "HALLMARK_G2M_CHECKPOINT";
const PLANTED_GENES: usize = 40;
/// No assay gives a higher log value, and Review would ask about the scale.
const HIGHEST_PLANTED: f64 = 22.0;

/// Real samples, each with a value for every gene.
#[derive(Clone)]
pub struct Cohort {
    pub genes: Vec<String>,
    pub tumours: Vec<Vec<f64>>,
    pub normals: Vec<Vec<f64>>,
}

impl Cohort {
    /// The study's samples at these of its genes. A missing value takes the gene's mean.
    pub fn of(study: &Study, genes: &[String]) -> Self {
        let rows: Vec<usize> = genes.iter().map(|name| study.gene(name).unwrap()).collect();
        let means: Vec<f64> = rows.iter().map(|&row| Moments::of(&study.values.row(row).to_vec()).mean).collect();
        let profile = |sample: usize| {
            let values = rows.iter().map(|&row| f64::from(study.values[[row, sample]]));
            values.zip(&means).map(|(value, &mean)| if value.is_nan() { mean } else { value }).collect()
        };
        let of_tissue = |is_normal: bool| {
            let samples = 0..study.samples.len();
            samples.filter(|&sample| study.is_normal[sample] == is_normal).map(profile).collect()
        };
        Self { genes: genes.to_vec(), tumours: of_tissue(false), normals: of_tissue(true) }
    }
}

pub fn planted_set() -> Vec<String> {
    let sets = Session::new(cli::bundle()).unwrap().resource::<GeneSets>("hallmark").unwrap();
    let set = sets.sets.iter().find(|set| set.name == PLANTED_SET).unwrap();
    set.members.iter().map(|&member| sets.genes[member as usize].clone()).collect()
}

/// About `count` genes that all the studies have: some of the planted set, and others evenly chosen.
pub fn choose_genes(studies: &[&Study], count: usize) -> Vec<String> {
    let is_common = |gene: &String| studies.iter().all(|study| study.gene(gene).is_some());
    let common: Vec<String> = studies[0].genes.iter().filter(|gene| is_common(gene)).cloned().collect();
    let mut genes: Vec<String> = planted_set().into_iter().filter(is_common).take(PLANTED_GENES).collect();
    genes.extend(common.iter().step_by(common.len().div_ceil(count)).cloned());
    genes.sort();
    genes.dedup();
    genes
}

/// What the studies are made from.
pub struct Material {
    /// Log values, with normal tissue.
    pub logs: Cohort,
    /// Many genes, for the tests of gene sets.
    pub genome: Cohort,
    /// The same genes on two platforms.
    pub platforms: [Cohort; 2],
    pub counts: Cohort,
    pub patients: usize,
    planted: Vec<String>,
}

impl Material {
    pub fn new(logs: Cohort, genome: Cohort, platforms: [Cohort; 2], counts: Cohort, patients: usize) -> Self {
        Self { logs, genome, platforms, counts, patients, planted: planted_set() }
    }
}

/// What is wrong with a study.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    None,
    /// One arm has four times as much normal tissue.
    Normals,
    /// Arms mix two platforms 70:30 and 30:70.
    Cohorts,
    /// Arms mix two batches in that way, and ComBat has preserved the arms.
    Combat,
    /// Age goes with the arms and with expression, and is named as a covariate.
    Confounder,
    QuarterTwice,
    AllTwice,
    /// Near-identical profiles, and no patient column.
    LookAlikes,
    HalfDepth,
    /// One gene takes a quarter of the reads in one arm.
    DominantGene,
    FractionalCounts,
    LoggedCounts,
    /// A fifth of the genes are detected in under a tenth of the samples.
    SparseGenes,
    /// A tenth of the patients against the rest.
    UnequalArms,
    FewControls,
    SixtySamples,
    FifteenSamples,
    /// All genes, with their real correlation.
    WholeGenome,
}

/// What an analysis looks for. Without a planted signal, the study has none of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    /// The arms differ in level, by this many standard deviations.
    Levels(f64),
    /// The arms differ in correlation.
    Wiring,
    /// Genes go with survival and with the response to a drug.
    Outcome,
    /// Genes go with each other.
    Network,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Null,
    Planted,
    /// Planted, and with the flaw removed by hand.
    Mended,
}

#[derive(Clone)]
struct Sample {
    values: Vec<f64>,
    patient: usize,
    cohort: usize,
    is_normal: bool,
    is_case: bool,
    age: f64,
    /// Raises the hazard, and the dose that it takes.
    risk: f64,
}

pub struct Made {
    pub files: Vec<Source>,
    pub decisions: Vec<(&'static str, &'static str)>,
    pub covariates: &'static str,
}

struct Draft {
    genes: Vec<String>,
    planted: Vec<usize>,
    samples: Vec<Sample>,
    flaw: Flaw,
    seed: u64,
}

pub fn make(material: &Material, flaw: Flaw, question: Question, variant: Variant, seed: u64) -> Made {
    let mut draft = Draft::new(material, flaw, seed);
    if question == Question::Network {
        draft.shuffle_genes();
    }
    if variant != Variant::Null {
        draft.plant(question);
    }
    draft.spoil(material, variant == Variant::Mended);
    draft.write(variant == Variant::Mended)
}

impl Flaw {
    fn has_counts(self) -> bool {
        matches!(self, Self::HalfDepth | Self::DominantGene | Self::FractionalCounts | Self::LoggedCounts)
    }
}

impl Draft {
    fn random(&self, purpose: &str) -> Random {
        Random::new(self.seed, purpose, self.flaw as usize)
    }

    fn new(material: &Material, flaw: Flaw, seed: u64) -> Self {
        let random = &mut Random::new(seed, "patients", flaw as usize);
        let cohorts = match flaw {
            Flaw::Cohorts => material.platforms.iter().collect(),
            Flaw::Combat => vec![&material.logs; 2],
            Flaw::WholeGenome => vec![&material.genome],
            _ if flaw.has_counts() => vec![&material.counts],
            _ => vec![&material.logs],
        };
        let count = match flaw {
            Flaw::SixtySamples | Flaw::FewControls => 60,
            Flaw::FifteenSamples => 15,
            Flaw::UnequalArms => 3 * material.patients,
            _ => material.patients / cohorts.len(),
        };
        let mut samples = Vec::new();
        for (index, cohort) in cohorts.iter().enumerate() {
            let mut chosen = random.permutation(cohort.tumours.len());
            chosen.retain(|tumour| flaw != Flaw::Combat || tumour % 2 == index);
            let size = count.min(chosen.len());
            let cases = match flaw {
                Flaw::Cohorts | Flaw::Combat => size * [7, 3][index] / 10,
                Flaw::UnequalArms => (size / 10).max(15),
                Flaw::FewControls => size - 1 - seed as usize % 4,
                _ => size / 2,
            };
            for (place, &tumour) in chosen[..size].iter().enumerate() {
                let is_case = place < cases;
                let mut values = cohort.tumours[tumour].clone();
                if flaw.has_counts() {
                    values.iter_mut().for_each(|count| *count = libm::log2(*count + 1.0));
                }
                let age = random.normal() + f64::from(is_case);
                // Outcomes follow the flaw, as they follow the hospital or the year of sequencing.
                let risk = match flaw {
                    Flaw::Cohorts | Flaw::Combat => index as f64,
                    Flaw::Confounder => 0.5 * age,
                    _ if flaw.has_counts() => f64::from(is_case),
                    _ => 0.0,
                };
                let patient = samples.len();
                samples.push(Sample { values, patient, cohort: index, is_normal: false, is_case, age, risk });
            }
        }
        // Where a platform lacks the planted set's genes, others take their names.
        let mut genes = cohorts[0].genes.clone();
        let present = genes.iter().filter(|name| material.planted.contains(name)).count();
        let mut absent = material.planted.clone();
        absent.retain(|name| !genes.contains(name));
        absent.truncate(PLANTED_GENES.saturating_sub(present));
        for (gene, name) in genes.iter_mut().filter(|name| !material.planted.contains(name)).step_by(7).zip(absent) {
            *gene = name;
        }
        let planted = (0..genes.len()).filter(|&gene| material.planted.contains(&genes[gene])).collect();
        Self { genes, planted, samples, flaw, seed }
    }

    fn members(&self, cohort: usize) -> Vec<usize> {
        (0..self.samples.len()).filter(|&sample| self.samples[sample].cohort == cohort).collect()
    }

    /// Each gene's mean and spread in each cohort.
    fn moments(&self) -> [Vec<Moments>; 2] {
        [0, 1].map(|cohort| {
            let members = self.members(cohort);
            let values = |gene: usize| members.iter().map(|&at| self.samples[at].values[gene]).collect::<Vec<_>>();
            (0..self.genes.len()).map(|gene| Moments::of(&values(gene))).collect()
        })
    }

    /// Deals each gene's values to the samples of their cohort anew.
    fn shuffle_genes(&mut self) {
        let random = &mut self.random("genes");
        for members in [0, 1].map(|cohort| self.members(cohort)) {
            for gene in 0..self.genes.len() {
                let mut values: Vec<f64> = members.iter().map(|&at| self.samples[at].values[gene]).collect();
                random.shuffle(&mut values);
                members.iter().zip(values).for_each(|(&at, value)| self.samples[at].values[gene] = value);
            }
        }
    }

    fn plant(&mut self, question: Question) {
        let (moments, random) = (self.moments(), &mut self.random("signal"));
        let strength = if self.flaw == Flaw::FifteenSamples { 3.0 } else { 1.0 };
        for sample in &mut self.samples {
            let factor = random.normal();
            if question == Question::Outcome {
                sample.risk += 0.7 * strength * factor;
            }
            for (place, &gene) in self.planted.iter().enumerate() {
                let shift = match question {
                    Question::Levels(size) => size * f64::from(sample.is_case),
                    Question::Wiring if sample.is_case && place % 4 == 0 => -2.5 * factor,
                    Question::Wiring => 2.5 * factor,
                    Question::Outcome => 1.5 * strength * factor,
                    Question::Network => 1.5 * factor,
                };
                let value = sample.values[gene] + shift * moments[sample.cohort][gene].sd;
                sample.values[gene] = value.min(HIGHEST_PLANTED);
            }
        }
    }

    fn spoil(&mut self, material: &Material, is_mended: bool) {
        let random = &mut self.random("flaw");
        match self.flaw {
            _ if self.flaw.has_counts() => self.sequence(is_mended, random),
            Flaw::Cohorts | Flaw::Combat if is_mended => self.standardise_cohorts(),
            Flaw::Combat => self.shift_batch(random),
            Flaw::Confounder => self.add_age(is_mended, random),
            _ if is_mended => {}
            Flaw::Normals => self.add_normals(&material.logs.normals, random),
            Flaw::QuarterTwice => self.repeat(4, 0.3, random),
            Flaw::AllTwice => self.repeat(1, 0.3, random),
            Flaw::LookAlikes => self.repeat(2, 0.15, random),
            Flaw::SparseGenes => self.add_sparse_genes(random),
            _ => {}
        }
    }

    fn standardise_cohorts(&mut self) {
        let moments = self.moments();
        for sample in &mut self.samples {
            for (gene, value) in sample.values.iter_mut().enumerate() {
                let Moments { mean, sd, .. } = moments[sample.cohort][gene];
                let typical_sd = (moments[0][gene].sd + moments[1][gene].sd) / 2.0;
                *value = 8.0 + typical_sd * (*value - mean) / sd.max(1e-9);
            }
        }
    }

    fn shift_batch(&mut self, random: &mut Random) {
        let shifts: Vec<f64> = self.moments()[0].iter().map(|gene| gene.sd * random.normal()).collect();
        for sample in self.samples.iter_mut().filter(|sample| sample.cohort == 1) {
            sample.values.iter_mut().zip(&shifts).for_each(|(value, shift)| *value += shift);
        }
    }

    /// By hand, each gene would be replaced by its residuals on age.
    fn add_age(&mut self, is_mended: bool, random: &mut Random) {
        let ages = Moments::of(&self.samples.iter().map(|sample| sample.age).collect::<Vec<_>>());
        for (gene, moments) in self.moments()[0].iter().enumerate() {
            let product = |sample: &Sample| (sample.age - ages.mean) * sample.values[gene];
            let fitted = self.samples.iter().map(product).sum::<f64>() / (ages.count as f64 * ages.sd * ages.sd);
            let slope = if is_mended { -fitted } else { 0.7 * moments.sd * random.normal() };
            self.samples.iter_mut().for_each(|sample| sample.values[gene] += slope * (sample.age - ages.mean));
        }
    }

    fn add_normals(&mut self, normals: &[Vec<f64>], random: &mut Random) {
        let mut donors = self.samples.clone();
        random.shuffle(&mut donors);
        let (mut cases, mut controls): (Vec<_>, Vec<_>) = donors.into_iter().partition(|sample| sample.is_case);
        for (place, values) in normals.iter().enumerate() {
            let Some(donor) = (if place % 5 == 0 { &mut controls } else { &mut cases }).pop() else { break };
            self.samples.push(Sample { values: values.clone(), is_normal: true, ..donor });
        }
    }

    fn repeat(&mut self, every: usize, noise: f64, random: &mut Random) {
        let [moments, _] = self.moments();
        for mut second in self.samples.clone().into_iter().step_by(every) {
            second
                .values
                .iter_mut()
                .zip(&moments)
                .for_each(|(value, gene)| *value += noise * gene.sd * random.normal());
            self.samples.push(second);
        }
    }

    /// Half of them are zero elsewhere. The others have a floor that moves with the sample, as in log-CPM.
    fn add_sparse_genes(&mut self, random: &mut Random) {
        let count = self.samples.len();
        for number in 0..self.genes.len() / 4 {
            self.genes.push(format!("RARE{number}"));
            let size = 1 + random.below(count / 11);
            let detected = random.subset(count, size);
            for (place, sample) in self.samples.iter_mut().enumerate() {
                let floor = if number % 2 == 0 { 0.0 } else { 0.1 * random.normal() - 4.0 };
                let level = if detected.contains(&place) { 1.0 + 2.0 * random.exponential() } else { 0.0 };
                sample.values.push(floor + level.min(15.0));
            }
        }
    }

    /// Turns the values into reads again. By hand, unequal depths would all be cut to the lowest.
    fn sequence(&mut self, is_mended: bool, random: &mut Random) {
        let dominant = (0..self.genes.len()).find(|gene| !self.planted.contains(gene)).unwrap();
        for sample in &mut self.samples {
            let counts = &mut sample.values;
            counts.iter_mut().for_each(|value| *value = (libm::exp2(*value) - 1.0).max(0.0).round());
            let kept = match self.flaw {
                Flaw::DominantGene if sample.is_case && !is_mended => 0.75,
                Flaw::DominantGene => 1.0,
                _ if sample.is_case || is_mended => 0.5,
                _ => 1.0,
            };
            let total: f64 = counts.iter().sum();
            counts.iter_mut().for_each(|count| *count = thin(*count, kept, random));
            for count in counts.iter_mut().filter(|_| !is_mended) {
                match self.flaw {
                    Flaw::FractionalCounts if *count > 0.0 => *count += random.between(-0.5, 0.5),
                    Flaw::LoggedCounts => *count = libm::log2(*count + 1.0),
                    _ => {}
                }
            }
            if self.flaw == Flaw::DominantGene {
                counts[dominant] += ((1.0 - kept) * total).round();
            }
        }
        if self.flaw == Flaw::DominantGene {
            self.genes[dominant] = DOMINANT_GENE.into();
        }
    }

    fn write(&self, is_mended: bool) -> Made {
        let is_apart = self.flaw == Flaw::Cohorts && !is_mended;
        let matrix = |cohort: usize| {
            let samples = if is_apart { self.members(cohort) } else { (0..self.samples.len()).collect() };
            let mut text = samples.iter().fold("gene".to_string(), |text, sample| format!("{text}\ts{sample}"));
            for (gene, name) in self.genes.iter().enumerate() {
                write!(text, "\n{name}").unwrap();
                for &sample in &samples {
                    write!(text, "\t{}", (self.samples[sample].values[gene] * 1e4).round() / 1e4).unwrap();
                }
            }
            Source::from_bytes(format!("platform{cohort}.tsv"), text).with_kind("expression")
        };
        let mut files: Vec<Source> = (0..1 + usize::from(is_apart)).map(matrix).collect();
        files.extend([self.clinical(), self.doses()]);
        let decisions = match self.flaw {
            Flaw::Cohorts if is_apart => vec![("matrices", "cohorts")],
            // A batch's shift can lift a value so high that Review would ask about the scale.
            Flaw::Combat if !is_mended => vec![("batch", "centre"), ("batch-keep", "arm"), ("scale", "log")],
            _ => Vec::new(),
        };
        let covariates = if self.flaw == Flaw::Confounder && !is_mended { "age" } else { "" };
        Made { files, decisions, covariates }
    }

    fn clinical(&self) -> Source {
        let has_patients = self.flaw != Flaw::LookAlikes;
        let mut text = "sample\tgroup\tarm\tcentre\tage\tos_days\tos_event".to_string();
        text += if has_patients { "\tpatient" } else { "" };
        for (place, sample) in self.samples.iter().enumerate() {
            let random = &mut Random::new(self.seed, "outcome", 1000 * self.flaw as usize + sample.patient);
            let (death, last_seen) =
                (900.0 * random.exponential() / libm::exp(sample.risk), random.between(200.0, 3e3));
            let tissue = if sample.is_normal { "normal" } else { "tumour" };
            let (arm, centre) = (if sample.is_case { "A" } else { "B" }, ["north", "south"][sample.cohort]);
            let (age, days, event) =
                (60.0 + 8.0 * sample.age, death.min(last_seen).ceil(), u8::from(death < last_seen));
            write!(text, "\ns{place}\t{tissue}\t{arm}\t{centre}\t{age:.2}\t{days}\t{event}").unwrap();
            if has_patients {
                write!(text, "\tp{}", sample.patient).unwrap();
            }
        }
        Source::from_bytes("clinical.tsv", text).with_kind("clinical")
    }

    fn doses(&self) -> Source {
        let mut text = "sample,drug,dose,viability".to_string();
        for (place, sample) in self.samples.iter().enumerate().filter(|(_, sample)| !sample.is_normal) {
            let random = &mut Random::new(self.seed, "response", 1000 * self.flaw as usize + sample.patient);
            let midpoint = 0.5 * (sample.risk + random.normal());
            for step in -4..=4 {
                let viability = 1.0 / (1.0 + libm::exp10(f64::from(step) - midpoint)) + 0.02 * random.normal();
                write!(text, "\ns{place},drug,1e{step},{viability:.3}").unwrap();
            }
        }
        Source::from_bytes("doses.csv", text)
    }
}

/// It truly differs between the arms, so a call of it is not counted.
pub const DOMINANT_GENE: &str = "DOMINANT";

/// Keeps each read with this chance. Many reads take the normal approximation.
pub fn thin(count: f64, share: f64, random: &mut Random) -> f64 {
    if count > 100.0 {
        return (count * share + (count * share * (1.0 - share)).sqrt() * random.normal()).round();
    }
    (0..count as usize).filter(|_| random.uniform() < share).count() as f64
}
