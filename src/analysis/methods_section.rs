//! What was done, from the files onwards, as a paper's methods section says it.

use super::{Reading, Run};
use crate::contract::{AnalysisInfo, Catalogue};

const VOOM: &str = "Law et al., Genome Biol 2014";
const TMM: &str = "Robinson and Oshlack, Genome Biol 2010";
const EDGER: &str = "Chen, Lun and Smyth, F1000Research 2016";
const COMBAT: &str = "Johnson, Li and Rabinovic, Biostatistics 2007";

/// Paragraphs whose numbers in brackets point into the references.
#[derive(Default)]
pub struct Methods {
    /// Each with its heading.
    pub paragraphs: Vec<(String, String)>,
    pub references: Vec<String>,
}

impl Methods {
    /// `parts` are the results that led to this one, as far as they are at hand.
    pub fn of(run: &Run, parts: &[&Run], catalogue: &Catalogue) -> Self {
        let mut methods = Self::default();
        if run.recipe.needs_study() {
            let data = methods.data(&run.reading);
            methods.paragraphs.push(("Data".into(), data));
        }
        let unseen =
            run.recipe.upstream.iter().filter(|step| parts.iter().all(|part| part.recipe.tables != step.tables));
        for step in unseen {
            let Ok(analysis) = catalogue.analysis(&step.analysis) else { continue };
            let given = step.settings.iter().filter(|(_, value)| !value.is_empty());
            let settings: Vec<String> = given.map(|(key, value)| format!("{key} {value}")).collect();
            methods.add(
                analysis.info,
                &format!("It was run with {}; its own report has the details.", settings.join(", ")),
            );
        }
        for part in parts.iter().chain([&run]) {
            methods.add(part.info, &format!("{} {}", part.findings.methods, part.compared().unwrap_or_default()));
        }
        let software = format!("Computed by Oncowire {} with seed {}.", run.recipe.oncowire, run.seed);
        methods.paragraphs.push(("Software".into(), software));
        methods
    }

    fn add(&mut self, info: AnalysisInfo, text: &str) {
        let heading = format!("{}{}", info.name, self.cite(info.citation));
        self.paragraphs.push((heading, text.trim().into()));
    }

    fn cite(&mut self, reference: &str) -> String {
        if reference.is_empty() {
            return String::new();
        }
        if !self.references.iter().any(|known| known == reference) {
            self.references.push(reference.into());
        }
        format!(" [{}]", 1 + self.references.iter().take_while(|known| *known != reference).count())
    }

    /// How the files became the matrix that was analysed.
    fn data(&mut self, Reading { study, import, .. }: &Reading) -> String {
        if study.genes.is_empty() {
            return format!(
                "The study has clinical data of {} samples, and no expression matrix.",
                study.samples.len()
            );
        }
        let decision = |key: &str| import.get(key).map_or("", String::as_str);
        let given = match decision("scale") {
            "log" => "on a log scale",
            "linear" => "on a linear scale",
            "counts" => "as read counts",
            "log-counts" => "as logged read counts",
            _ => "as a matrix",
        };
        let transformed = match decision("transform") {
            "none" => ", and used as it was".into(),
            "log2" => ", and transformed to log2(x + 1)".into(),
            "log-cpm" => format!(", and transformed to log2 counts per million{}", self.cite(VOOM)),
            "percentiles" => ", and transformed to percentiles within each sample".into(),
            _ => String::new(),
        };
        let mut sentences = vec![format!("Expression was given {given}{transformed}.")];
        let mut others = Vec::new();
        for (key, value) in import {
            let sentence = match (key.as_str(), value.as_str()) {
                ("scale", "log" | "linear" | "counts" | "log-counts") | ("colour-by", _) => continue,
                ("transform", _) if !transformed.is_empty() => continue,
                ("normalise", "tmm") => format!("Library sizes were scaled by TMM factors{}.", self.cite(TMM)),
                ("normalise", "total") => "Library sizes were the plain totals.".into(),
                ("count-filter", "edger") => {
                    format!("Genes with few reads were left out by edgeR's rule{}.", self.cite(EDGER))
                }
                ("count-filter", "detected") => "Genes needed a read in a tenth of the samples.".into(),
                ("repeats", "highest-mean") => {
                    "Of several rows of one gene, that with the highest mean was kept.".into()
                }
                ("repeats", "mean") => "Several rows of one gene were averaged.".into(),
                ("repeats", "correlated") => "Rows of one gene that correlated above 0.7 were averaged.".into(),
                ("repeats", "sum") => "Several rows of one gene were added up.".into(),
                ("missing", "keep") => "Missing values were left missing.".into(),
                ("missing", "mean") => "Missing values were filled with the gene's mean.".into(),
                ("missing", "zero") => "Missing values were read as zero.".into(),
                ("missing", "drop") => "Genes with missing values were left out.".into(),
                ("most-variable", count) => format!("The {count} genes with the largest standard deviation were kept."),
                ("batch", column) => {
                    format!("Differences between the batches of {column} were removed by ComBat{}.", self.cite(COMBAT))
                }
                _ => {
                    others.push(format!("{key} {value}"));
                    continue;
                }
            };
            sentences.push(sentence);
        }
        if !others.is_empty() {
            sentences.push(format!("The files were read with these further decisions: {}.", others.join("; ")));
        }
        sentences.push(format!("That left {} genes in {} samples.", study.genes.len(), study.samples.len()));
        sentences.join(" ")
    }
}
