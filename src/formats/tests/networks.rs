use crate::{
    Result,
    analysis::Session,
    cli,
    formats::{
        interactome::{read_evidence, read_interactome},
        source::Source,
    },
    methods::idea::tests::add,
    study::{
        Network,
        interactome::{Interactome, Kind},
    },
    testing,
};

fn read(name: &str, text: &str) -> Result<Interactome> {
    read_interactome(&Source::from_bytes(name, text), &cli::bundle().gene_names().unwrap())
}

fn lines(network: &Interactome) -> Vec<String> {
    network
        .named()
        .map(|one| format!("{} {}", one.kind.code(), Vec::from_iter(one.genes().copied()).join(" ")))
        .collect()
}

const MIXED: &str = "gene_a\tgene_b\ttype\tmodulator\nMYC\tMAX\tpp\t\nMYC\tBCL2\tpd\t\nMYC\tTERT\tmodulation\tGSK3B\n";

#[test]
fn a_mixed_network_reads_the_same_however_it_is_saved() {
    let clean = read("network.tsv", MIXED).unwrap();
    assert_eq!(lines(&clean), ["pp MAX MYC", "pd MYC BCL2", "modulation MYC TERT GSK3B"]);
    let typed = "\u{feff}Type,Gene A,Gene B,Modulator\r\nModulation,myc,tert,gsk3b\r\n\r\nProtein-DNA,\"MYC\", BCL2 ,NA\r\n\
                 PP,MAX,MYC\r\npp,MYC,MAX,\r\npp,MYC,MYC,\r\n";
    assert_eq!(read("network.csv", typed).unwrap(), clean);
    assert_eq!(read("network.tsv", &format!("# From our lab\n#{MIXED}")).unwrap(), clean);
}

#[test]
fn flags_edge_lists_and_sif_are_read() {
    let flags = "gene_a\tgene_b\tprotein_dna\tprotein_protein\tdirected\nMYC\tMAX\t1\t1\t1\nTP53\tMDM2\t0\t1\t0\n";
    assert_eq!(lines(&read("a.tsv", flags).unwrap()), ["pp MAX MYC", "pp MDM2 TP53", "pd MYC MAX"]);
    for plain in ["MYC\tMAX\nTP53\tMDM2\n", "source,target,type\nMYC,MAX,binding\nTP53,MDM2,inhibition\n"] {
        assert_eq!(lines(&read("a.txt", plain).unwrap()), ["pp MAX MYC", "pp MDM2 TP53"]);
    }
    assert_eq!(lines(&read("a.tsv", "regulator\ttype\ttarget\nMYC\tpd\tBCL2\n").unwrap()), ["pd MYC BCL2"]);
    for sif in ["MYC pd BCL2 TERT\nMYC pp MAX\n", "MYC\tpp\tMAX\nMYC\tpd\tBCL2\nMYC\tpd\tTERT\n"] {
        assert_eq!(lines(&read("a.sif", sif).unwrap()), ["pp MAX MYC", "pd MYC BCL2", "pd MYC TERT"]);
    }
}

#[test]
fn faults_name_their_place_and_remedy() {
    for (row, expected) in [
        ("MYC\tJUN\tpx\t", "line 5, column 3: \"px\" is not understood. The type is pp, pd or modulation."),
        ("MYC\tJUN\tmodulation\t", "line 5, column 4: no modulator is named"),
        ("MYC\t\tpp\t", "line 5, column 2: a gene is missing"),
    ] {
        let message = read("network.tsv", &format!("{MIXED}{row}\n")).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let evidence =
        |text: &str| read_evidence(&Source::from_bytes("evidence.tsv", text), &cli::bundle().gene_names().unwrap());
    assert!(evidence("MYC\tMAX\t1\n").unwrap_err().to_string().contains("the header lacks gene_a and gene_b"));
    assert!(evidence("gene_a\tgene_b\tmotif\n").unwrap_err().to_string().contains("holds no evidence"));
    assert_eq!(evidence("gene_a;gene_b;motif\nMYC;MAX;0,50\n"), evidence("gene_a\tgene_b\tmotif\nMAX\tMYC\t0.5\n"));
}

#[test]
fn any_network_serves_both_kinds_of_method() {
    let mut session = Session::new(cli::bundle()).unwrap();
    add(&mut session, "mixed.tsv", MIXED);
    add(&mut session, "plain.sif", "MYC pp MAX\n");
    let library = session.scope(None).library;
    for (name, count) in [("mixed.tsv", 3), ("plain.sif", 1)] {
        assert_eq!(library.find::<Network>(name).unwrap().load().unwrap().edges.len(), count);
        assert_eq!(library.find::<Interactome>(name).unwrap().load().unwrap().interactions.len(), count);
    }
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn the_shared_networks_are_read_whole() {
    let counts = |name: &str| {
        let network = read_interactome(
            &testing::file(&testing::data(&format!("networks/{name}"))),
            &cli::bundle().gene_names().unwrap(),
        )
        .unwrap();
        Kind::ALL.map(|kind| network.count(kind))
    };
    assert_eq!(counts("network_hprd.tsv.gz"), [34_297, 0, 0]);
    assert_eq!(counts("network_bcell_interactome.tsv.gz"), [22_549, 41_673, 0]);
}
