//! The analysis's settings, and the checks that its files belong together.

use std::{collections::BTreeSet, rc::Rc};

use crate::{
    Result,
    contract::{Field, Form, field, nested},
    error, fail, settings,
    study::{GeneSets, Genome, Motifs, Origin, Peaks, Pick, Ranking, Resource, StartSites},
    validate::enrichment::{Correlation, choose},
};

/// A build's names, and the length of its chromosome 1.
type Build = Option<([&'static str; 2], u32)>;

const GRCH38: Build = Some((["GRCh38", "hg38"], 248_956_422));
const BUILDS: [(&str, &str, Build); 3] = [
    ("GRCh38", "GRCh38 (hg38)", GRCH38),
    ("GRCh37", "GRCh37 (hg19)", Some((["GRCh37", "hg19"], 249_250_621))),
    ("other", "Another, or simulated", None),
];

fn build() -> Field<Build> {
    field::choice("Genome build", &BUILDS).default("").and_then(|build, form: &Form| {
        let starts = form.inputs.iter().find(|input| input.role == "start-sites");
        if build != GRCH38 && starts.is_some_and(|input| input.entry.origin == Origin::Bundled) {
            fail!("The bundled start sites are for GRCh38. Add a table of start sites for this build.");
        }
        Ok(build)
    })
}

settings! {
    pub struct Settings {
        /// The ranking to test: an earlier result, or a table of genes and scores.
        ranking: Pick<Ranking> = choose::any_ranking(),
        /// DNase or ATAC peaks of the cancer cell line, as BED or narrowPeak.
        case_open: Option<Pick<Peaks>> = field::named_resource("Open chromatin, case"),
        /// The same for the normal cell line.
        control_open: Option<Pick<Peaks>> = field::named_resource("Open chromatin, control"),
        /// Count matrices in JASPAR's format. Their sites are sought in the open chromatin.
        motifs: Option<Pick<Motifs>> = field::resource("Motifs", "").optional(),
        /// FASTA, plain or gzipped, for the motif scan. A whole genome will do.
        genome: Option<Pick<Genome>> = field::resource("Genome sequence", "").optional(),
        /// H3K27ac regions of the cancer line. With them, binding counts within 15 kb of a gene if it lies in one.
        case_h3k27ac: Option<Pick<Peaks>> = field::named_resource("H3K27ac, case"),
        /// The same for the normal line. Without either, binding counts within 5 kb.
        control_h3k27ac: Option<Pick<Peaks>> = field::named_resource("H3K27ac, control"),
        /// A table with the columns gene, chrom, tss (counted from 1) and strand.
        start_sites: Pick<StartSites> = field::resource("Start sites", "grch38"),
        /// The build that all these files are on. Peaks on another build would fall beside the wrong genes.
        build: Build = build(),
        /// ChIP peaks of the cancer line, in place of motifs. A file's name starts with its factor, unless its fourth column names several.
        case_chip: Vec<Pick<Peaks>> = field::resources("ChIP peaks, case").advanced(),
        /// The same for the normal line.
        control_chip: Vec<Pick<Peaks>> = field::resources("ChIP peaks, control").advanced(),
        /// When a site counts as binding a gene.
        rule: bool = field::choice("Binding rule", &[
            ("h3k27ac", "Within 15 kb and in H3K27ac, if that is given", true),
            ("5kb", "Within 5 kb", false),
        ]).advanced(),
        /// The window in which a peak makes a promoter open.
        promoter: bool = field::choice("Promoter", &[
            ("upstream", "The 150 bases upstream", false),
            ("around", "150 bases on either side", true),
        ]).advanced(),
        /// The chance that a random window passes as a motif's site.
        motif_p: f64 = field::number("Motif p-value", 1e-12..=1e-4).default("1e-5").advanced(),
        /// Other rankings whose agreement with the chromatin is reported too.
        rankings: Vec<Pick<Ranking>> = field::resources("Other rankings").advanced(),
        /// The pathways whose enrichment is compared before and after filtering.
        gene_sets: Pick<GeneSets> = field::resource("Gene sets", "reactome").advanced(),
        /// The filter keeps this many top genes, such as the number that DISCERN called. Left empty, about a tenth.
        top_genes: Option<usize> = field::count("Top genes", 1..=1_000_000).optional().advanced(),
        correlation: Correlation = nested(),
    }
}

/// A file, with the name that messages call it by.
pub type Named<T> = (String, Rc<T>);

pub struct Inputs {
    pub open: Option<[Named<Peaks>; 2]>,
    pub marked: Option<[Named<Peaks>; 2]>,
    pub chip: [Vec<Named<Peaks>>; 2],
    pub scan: Option<(Rc<Motifs>, Named<Genome>)>,
    pub starts: Named<StartSites>,
}

fn load<T: Resource>(pick: &Pick<T>) -> Result<Named<T>> {
    Ok((pick.title().into(), pick.load()?))
}

fn both_lines(what: &str, picks: [&Option<Pick<Peaks>>; 2]) -> Result<Option<[Named<Peaks>; 2]>> {
    match picks {
        [Some(case), Some(control)] => Ok(Some([load(case)?, load(control)?])),
        [None, None] => Ok(None),
        _ => Err(error!("{what} is given for one cell line only. Give it for both the case and the control.")),
    }
}

impl Inputs {
    pub fn load(settings: &Settings) -> Result<Self> {
        let open = both_lines("Open chromatin", [&settings.case_open, &settings.control_open])?;
        let marked = [&settings.case_h3k27ac, &settings.control_h3k27ac];
        let all = |picks: &[Pick<Peaks>]| picks.iter().map(load).collect::<Result<Vec<_>>>();
        let chip = [all(&settings.case_chip)?, all(&settings.control_chip)?];
        if chip[0].is_empty() != chip[1].is_empty() {
            fail!("ChIP peaks are given for one cell line only. Give them for both the case and the control.");
        } else if open.is_none() && chip[0].is_empty() {
            let problem = error!("There are no peaks. Give each line's open chromatin or ChIP peaks.");
            return Err(problem.remedy("case-open", "").remedy("control-open", ""));
        } else if open.as_ref().is_some_and(|[(_, case), (_, control)]| case == control) {
            fail!("The case and the control have the same open chromatin. Give each line's own peaks.");
        }
        let scan = match (&settings.motifs, &settings.genome, &open) {
            (Some(motifs), Some(genome), Some(_)) => Some((motifs.load()?, load(genome)?)),
            (None, ..) => None,
            _ => fail!("Motifs need the genome's sequence and each line's open chromatin. Add those, or no motifs."),
        };
        let marked = if settings.rule { both_lines("H3K27ac", marked)? } else { None };
        let inputs = Self { open, marked, chip, scan, starts: load(&settings.start_sites)? };
        inputs.check_build(settings.build)?;
        Ok(inputs)
    }

    fn peak_files(&self) -> impl Iterator<Item = &Named<Peaks>> {
        self.open.iter().chain(&self.marked).flatten().chain(self.chip.iter().flatten())
    }

    fn check_build(&self, build: Build) -> Result<()> {
        const REMEDY: &str = "All files must be on the chosen build: lift them over, or choose theirs.";
        let rivals = || BUILDS.iter().filter(|(_, _, marks)| *marks != build).filter_map(|(_, _, marks)| *marks);
        for (name, peaks) in self.peak_files() {
            let is_stated =
                |alias: &&str| peaks.build.as_ref().is_some_and(|stated| stated.eq_ignore_ascii_case(alias));
            if let Some(stated) = rivals().find_map(|(names, _)| names.into_iter().find(is_stated)) {
                fail!("{name} says that it is on {stated}. {REMEDY}");
            }
        }
        let Some((_, (genome_name, genome))) = &self.scan else { return Ok(()) };
        if let Some(([other, _], _)) = rivals().find(|(_, length)| genome.lengths.get("1") == Some(length)) {
            fail!("Chromosome 1 of {genome_name} has the length that it has in {other}. {REMEDY}");
        }
        // Builds from different sources disagree by a few bases on the mitochondrion alone.
        for (name, peaks) in self.peak_files() {
            for (chromosome, peaks) in peaks.chromosomes.iter().filter(|&(chromosome, _)| chromosome != "MT") {
                if genome.lengths.get(chromosome).is_some_and(|&length| peaks.iter().any(|peak| peak.start >= length)) {
                    fail!("{name} has peaks past the end of chromosome {chromosome} in {genome_name}. {REMEDY}");
                }
            }
        }
        Ok(())
    }

    /// The chromosomes that every kind of input covers. Elsewhere a gene would seem unbound, or bound in one line.
    pub fn chromosomes(&self) -> Result<BTreeSet<&String>> {
        let single = self.open.iter().chain(&self.marked).flatten().map(std::slice::from_ref);
        let groups = single.chain(self.chip.iter().map(Vec::as_slice)).filter(|files| !files.is_empty());
        let of_peaks = groups.map(|files| {
            let (name, _) = &files[0];
            (name, files.iter().flat_map(|(_, peaks)| peaks.chromosomes.keys()).collect())
        });
        let of_genome = self.scan.iter().map(|(_, (name, genome))| (name, genome.lengths.keys().collect()));
        let (_, starts) = &self.starts;
        let mut common: BTreeSet<&String> = starts.sites.iter().map(|site| &site.chromosome).collect();
        for (name, present) in of_peaks.chain(of_genome) {
            let examples =
                |names: &BTreeSet<&String>| Vec::from_iter(names.iter().take(3).map(|name| name.as_str())).join(", ");
            if common.is_disjoint(&present) {
                fail!(
                    "The chromosomes of {name} (such as {}) match none in the other files (such as {}). Give files of \
                     one genome.",
                    examples(&present),
                    examples(&common)
                );
            }
            common.retain(|chromosome| present.contains(chromosome));
        }
        Ok(common)
    }
}
