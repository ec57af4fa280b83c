//! Rankings, peaks, motifs, sequence and start sites, as people save them.

use std::{io::Write, rc::Rc};

use proptest::prelude::*;

use crate::{
    Result,
    analysis::Session,
    cli,
    formats::source::Source,
    study::{Genome, Motifs, Peak, Peaks, Ranking, Resource, StartSites, chromosome_name},
    testing::{add_resource, assert_refused, data, file, seeded},
};

thread_local! {
    static SESSION: Session = Session::new(cli::bundle()).unwrap();
}

fn load<T: Resource>(source: Source) -> Result<Rc<T>> {
    add_resource::<T>(&mut SESSION.with(Session::clone), source)?.load()
}

fn read<T: Resource>(bytes: impl Into<Vec<u8>>) -> Result<Rc<T>> {
    load(Source::from_bytes("given.txt", bytes))
}

#[track_caller]
fn assert_all_alike<T: Resource>(texts: &[&str]) -> Rc<T> {
    let first = read::<T>(texts[0]).unwrap();
    texts.iter().for_each(|text| assert_eq!(read::<T>(*text).unwrap().digest(), first.digest(), "{text}"));
    first
}

#[test]
fn a_ranking_is_the_same_however_it_is_saved() {
    let ranking = assert_all_alike::<Ranking>(&[
        "MYC\t3\nTP53\t2\nEGFR\t1\n",
        "# comment\r\negfr\t1\r\n4609\t3\r\nENSG00000141510.17\t2\r\n",
        "gene\trank\tscore\tp\nMYC\t1\t3\t0.1\nTP53\t2\t2\t0.2\nEGFR\t3\t1\t0.3\n",
        "\"\",\"score\",\"gene\"\n\"1\",3,\"MYC\"\n\"2\",2,\"TP53\"\n\"3\",1,\"EGFR\"\n\"4\",NA,\"KRAS\"\n",
        "score\nMYC\t3\nTP53\t2\nEGFR\t1\n",
        "\u{feff}Symbol;t\nMYC;3,0\nTP53;2,5\nTP53;1,5\nEGFR;1,0\n",
        "gene,p-value\nEGFR,0.1\nMYC,0.001\nTP53,0.01\n",
        "gene,rank\nTP53,2\nMYC,1\nEGFR,3\n",
        "gene,score\nMYC,3\nTP53,2\nEGFR,1\nTotal,6\n",
        "MYC 1\nTP53 2\nEGFR 3\n",
        "MYC\nTP53\nEGFR",
    ]);
    assert_eq!(ranking.genes, ["MYC", "TP53", "EGFR"]);
    assert_eq!(read::<Ranking>("gene\tp\nMYC\t1e-400\nTP53\t0.5\n").unwrap().genes, ["MYC", "TP53"]);
    assert_refused(read::<Ranking>("gene\ta\tb\nMYC\t1\t2\nTP53\t2\t1\n"), "several columns");
    assert_refused(read::<Ranking>("gene\tscore\nMYC\t1\nTP53\thigh\n"), "line 3, column 2");
    assert_refused(read::<Ranking>("gene\tscore\n"), "ranks no genes");
}

#[test]
fn peaks_are_the_same_however_they_are_saved() {
    let peaks = assert_all_alike::<Peaks>(&[
        "chr1\t100000\t100500\nchrX\t0\t9\n",
        "track name=\"two peaks\"\nbrowser position chr1:1-9\nX\t0\t9\tpeak_2\t5\t.\n1\t1e+05\t100500\tpeak_1\t7\t.\n",
        "chrom,start,end\r\nNC_000001.11,100000,100500\r\nNC_000023.11,0,9\r\n",
        "chr1 100000 100500\nchrX 0 9",
        "chr1\t100,000\t100,500\nchrX\t0\t9",
        "# MACS\nchr\tstart\tend\tlength\tabs_summit\nchr1\t100001\t100500\t500\t100200\nchrX\t1\t9\t9\t4\n",
    ]);
    assert_eq!(peaks.chromosomes["1"], [Peak { start: 100_000, end: 100_500, factor: 0 }]);
    assert_eq!(["chrM", "MT", "NC_012920.1"].map(chromosome_name), ["MT"; 3]);
    let clustered = read::<Peaks>("chr1\t0\t9\tMYC\nchr1\t20\t29\tCtcf\n".repeat(5)).unwrap();
    assert_eq!((&clustered.factors[..], clustered.chromosomes["1"][0].factor), (&["CTCF".into(), "MYC".into()][..], 1));
    assert_refused(read::<Peaks>("chr1\t5\t9\nchr1\t9\t5\n"), "ends before it starts");
    assert_refused(read::<Peaks>("chr1\t5\t9\nchr1\t-5\t9\n"), "line 2, column 2");
    assert_refused(read::<Peaks>("chr1\t5\t99999999999\n"), "not a position");
}

#[test]
fn motifs_are_the_same_however_they_are_saved() {
    assert_all_alike::<Motifs>(&[
        ">MA1.1\tGIVEN\nA [20 0]\nC [0 10]\nG [0 10]\nT [0 0]\n",
        ">given\r\nT 0 0\r\nG 0 10\r\nC 0 10\r\nA 20 0\r\n\r\n",
        " 20  0\n 0 10\n 0 10\n 0 0",
        ">MA1.1 Given\n1.0 0.0\n0.0 0.5\n0.0 0.5\n0.0 0.0\n",
    ]);
    assert_refused(read::<Motifs>(">A\nA [1 2]\nC [1 2]\nG [1]\nT [1 2]\n"), "four rows of one length");
    assert_refused(read::<Motifs>(">A\n1 2 3 4\n".to_string() + &"1 2 3 4\n".repeat(5)), "line 6");
    assert_refused(read::<Motifs>(format!("{}\n", "1 ".repeat(65)).repeat(4)), "the limit is 64");
}

#[test]
fn a_genome_is_the_same_however_it_is_saved() {
    let long = "ACGTTGCAN".repeat(30_000);
    let wrapped: Vec<&str> = long.as_bytes().chunks(70).map(|line| std::str::from_utf8(line).unwrap()).collect();
    let plain = format!(">chr1\n{long}\n>chr2\nACGT\n");
    let genome = assert_all_alike::<Genome>(&[
        &plain,
        &format!("\u{feff}>2 a > b\r\nac gt\r\n\r\n>1\r\n{}", wrapped.join("\r\n").to_lowercase()),
    ]);
    assert_eq!(Vec::from_iter(genome.lengths.values().copied()), [270_000, 4]);
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(plain.as_bytes()).unwrap();
    let packed = packed.finish().unwrap();
    assert_eq!(read::<Genome>(&packed[..]).unwrap().digest(), genome.digest());
    assert_refused(read::<Genome>(&packed[..packed.len() - 30]), "cannot be read");
    assert_refused(read::<Genome>(">chr1\nACGT\n>1\nACGT\n"), "two sequences");
    assert_refused(read::<Genome>("chr1\t5\t9\n"), "not a FASTA file");
}

#[test]
fn start_sites_count_from_one_and_match_the_bundle() {
    let sites = assert_all_alike::<StartSites>(&[
        "gene\tchrom\ttss\tstrand\nMYC\tchr8\t127735434\t+\nTP53\tchr17\t7687550\t-\n",
        "Strand,Gene name,Transcription start site (TSS),Chromosome/scaffold name\n-1,tp53,7687550,17\n1,MYC,127735434,8\n",
    ]);
    assert_eq!(sites.sites[0].position, 127_735_433);
    let bundled =
        SESSION.with(|session| session.scope(None).library.find::<StartSites>("grch38").unwrap().load().unwrap());
    assert!(sites.sites.iter().all(|site| bundled.sites.contains(site)) && bundled.sites.len() > 25_000);
    assert_refused(read::<StartSites>("MYC\tchr8\t127735434\t+\n"), "the header must name");
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn real_files_are_read() {
    let real = |name: &str| file(&data(&format!("formats/{name}")));
    for (name, count, first) in
        [("peaks.narrowPeak", 450, (1_342_656, 1_342_773)), ("MACS_output_hg38.bed", 230, (28_340, 29_610))]
    {
        let peaks = load::<Peaks>(real(name)).unwrap();
        assert_eq!(peaks.chromosomes.values().map(Vec::len).sum::<usize>(), count);
        assert!(
            peaks.chromosomes["1"].contains(&Peak { start: first.0, end: first.1, factor: 0 })
                && peaks.factors.is_empty()
        );
    }
    assert_eq!(load::<Peaks>(real("peaks.narrowPeak")).unwrap().build.as_deref(), Some("hg19"));
    let [two, bare] = ["jaspar_two_motifs.txt", "SRF.pfm"].map(|name| load::<Motifs>(real(name)).unwrap());
    let shapes: Vec<_> =
        two.motifs.iter().chain(&bare.motifs).map(|motif| (motif.factor.as_str(), motif.counts.len())).collect();
    assert_eq!(shapes, [("AGL3", 18), ("RUNX1", 11), ("SRF", 12)]);
    assert_eq!(
        [two.motifs[1].counts[0], bare.motifs[0].counts[0]],
        [[287.0, 496.0, 696.0, 521.0], [2.0, 1.0, 39.0, 4.0]]
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Whatever is wrong with a file, the message names it.
    #[test]
    fn damaged_files_give_a_message(text in "((>|chr1|gene|score|tss|A|ACGT|é|1|20|-3|1e9|Inf|NA|\\[|\"|\\+|)[\t\n ,]){0,24}") {
        let text = text.as_str();
        let problems = [
            read::<Ranking>(text).err(),
            read::<Peaks>(text).err(),
            read::<Motifs>(text).err(),
            read::<Genome>(text).err(),
            read::<StartSites>(text).err(),
        ];
        problems.into_iter().flatten().for_each(|problem| assert!(problem.message.contains("given.txt"), "{problem}"));
    }
}
