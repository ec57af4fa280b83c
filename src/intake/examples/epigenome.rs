//! A made-up genome for the simulated study, with planted motif sites and peaks.
//!
//! Each gene has a short contig of its own, with a promoter and one site for each factor. The sequence is the same
//! for all; what differs is which sites lie in open chromatin. The planted factors' sites, and the promoters, tend to
//! be open in one line only at the rewired genes. The decoys' sites pay no heed to rewiring.

use std::{cell::LazyCell, io::Cursor, rc::Rc};

use crate::{
    formats::source::Source,
    numeric::random::Random,
    study::{GeneSets, Genome, Motifs, Peaks, Resource, StartSites, simulated::Simulated},
};

/// (name, motif length, where its site starts). One site is beyond 5 kb, so only the rule with H3K27ac finds it, and
/// one motif is too short to reach the usual p-value.
const FACTORS: [(&str, usize, usize); 12] = [
    ("PLANTED1", 12, 300),
    ("PLANTED2", 14, 350),
    ("PLANTED3", 13, 5300),
    ("DECOY1", 12, 400),
    ("DECOY2", 11, 450),
    ("DECOY3", 15, 500),
    ("DECOY4", 12, 550),
    ("DECOY5", 10, 600),
    ("DECOY6", 13, 650),
    ("DECOY7", 12, 5350),
    ("DECOY8", 16, 5400),
    ("SHORT", 7, 700),
];
const START: usize = 200;
const LENGTH: usize = 5450;
/// The rest of a contig is unknown bases.
const SEQUENCED: [(usize, usize); 2] = [(0, 750), (5250, LENGTH)];
const FLANK: usize = 12;
const PATHWAYS: usize = 40;
const PLANTED_PATHWAYS: usize = 4;

struct World {
    /// Each gene, and whether it is rewired.
    genes: Vec<(String, bool)>,
}

type Writer = fn(&World) -> String;

/// The files that the simulated study comes with. Each is written when it is first read.
pub fn simulated_files(simulated: &Simulated) -> Vec<Source> {
    let genes = simulated.study.genes.iter().map(|gene| (gene.clone(), simulated.rewired.contains(gene)));
    let world = Rc::new(World { genes: genes.collect() });
    let files: [(&str, &str, Writer); 8] = [
        ("simulated-tumour-open.bed", Peaks::kind(), |world| world.open_chromatin(0)),
        ("simulated-normal-open.bed", Peaks::kind(), |world| world.open_chromatin(1)),
        ("simulated-tumour-h3k27ac.bed", Peaks::kind(), World::marks),
        ("simulated-normal-h3k27ac.bed", Peaks::kind(), World::marks),
        ("simulated-motifs.jaspar", Motifs::kind(), |_| motifs()),
        ("simulated-genome.fa", Genome::kind(), World::sequence),
        ("simulated-start-sites.tsv", StartSites::kind(), World::start_sites),
        ("simulated-pathways.gmt", GeneSets::kind(), World::pathways),
    ];
    let source = |(name, role, write): (&str, &str, Writer)| {
        let world = world.clone();
        let bytes = LazyCell::new(move || Rc::<[u8]>::from(write(&world).into_bytes()));
        Source::new(name, move || Ok(Box::new(Cursor::new(Rc::clone(&bytes))))).with_kind(role)
    };
    files.map(source).into()
}

fn stream(purpose: &str, index: usize) -> Random {
    Random::new(1, &format!("simulated genome: {purpose}"), index)
}

fn consensus(factor: usize) -> Vec<usize> {
    let mut random = stream("motif", factor);
    let (_, length, _) = FACTORS[factor];
    (0..length).map(|_| random.below(4)).collect()
}

fn motifs() -> String {
    let mut text = String::new();
    for (factor, (name, ..)) in FACTORS.iter().enumerate() {
        text += &format!(">SIM{factor:04}.1\t{name}\n");
        for (base, letter) in "ACGT".chars().enumerate() {
            let counts: String =
                consensus(factor).iter().map(|&letter| if letter == base { " 47" } else { "  1" }).collect();
            text += &format!("{letter} [{counts} ]\n");
        }
    }
    text
}

impl World {
    /// Names its contigs without the "chr" that the other files use, as Ensembl does.
    fn sequence(&self) -> String {
        let (mut random, mut text) = (stream("sequence", 0), Vec::new());
        let words: Vec<Vec<usize>> = (0..FACTORS.len()).map(consensus).collect();
        for contig in 1..=self.genes.len() {
            let mut bases = vec![b'N'; LENGTH];
            SEQUENCED.iter().for_each(|&(start, end)| bases[start..end].fill_with(|| b"ACGT"[random.below(4)]));
            for (word, &(_, length, start)) in words.iter().zip(&FACTORS) {
                let is_reverse = random.below(2) == 1;
                for (at, base) in bases[start..start + length].iter_mut().enumerate() {
                    *base = if is_reverse { b"TGCA"[word[length - 1 - at]] } else { b"ACGT"[word[at]] };
                }
            }
            text.extend([format!(">S{contig}\n").as_bytes(), &bases, b"\n"].concat());
        }
        String::from_utf8(text).expect("bases are letters")
    }

    fn start_sites(&self) -> String {
        let rows =
            (1..).zip(&self.genes).map(|(contig, (gene, _))| format!("{gene}\tchrS{contig}\t{}\t+\n", START + 1));
        "gene\tchrom\ttss\tstrand\n".to_string() + &rows.collect::<String>()
    }

    fn marks(&self) -> String {
        let regions = |contig: usize| SEQUENCED.map(|(start, end)| format!("chrS{contig}\t{start}\t{end}\n"));
        (1..=self.genes.len()).flat_map(regions).collect()
    }

    fn open_chromatin(&self, line: usize) -> String {
        let (mut random, mut text) = (stream("chromatin", 0), String::new());
        for (contig, &(_, is_rewired)) in (1..).zip(&self.genes) {
            // (start, end, the chance of being open in one line only, and in both)
            let always = (0, 20, 0.0, 1.0);
            let promoter = (START - 100, START + 20, if is_rewired { 0.7 } else { 0.2 }, 0.25);
            let sites = FACTORS.map(|(name, length, start)| {
                let differential = if is_rewired && name.starts_with("PLANTED") { 0.7 } else { 0.06 };
                (start - FLANK, start + length + FLANK, differential, 0.15)
            });
            for (start, end, differential, shared) in [always, promoter].into_iter().chain(sites) {
                let (draw, open_line) = (random.uniform(), random.below(2));
                if if draw < differential { open_line == line } else { draw < differential + shared } {
                    text += &format!("chrS{contig}\t{start}\t{end}\n");
                }
            }
        }
        text
    }

    /// Random sets, the first few of which also hold a dozen rewired genes.
    fn pathways(&self) -> String {
        let mut random = stream("pathways", 0);
        let rewired: Vec<&str> =
            self.genes.iter().filter(|&&(_, is_rewired)| is_rewired).map(|(name, _)| name.as_str()).collect();
        let pathway = |number: usize| {
            let (kind, planted) = if number <= PLANTED_PATHWAYS { ("PLANTED", 12) } else { ("RANDOM", 0) };
            let mut genes: Vec<&str> =
                random.subset(rewired.len(), planted).into_iter().map(|at| rewired[at]).collect();
            genes.extend(
                random
                    .subset(self.genes.len(), 40 - planted)
                    .into_iter()
                    .map(|at| &self.genes[at])
                    .map(|(name, _)| name.as_str()),
            );
            format!("{kind}_PATHWAY_{number}\tsimulated\t{}\n", genes.join("\t"))
        };
        (1..=PATHWAYS).map(pathway).collect()
    }
}
