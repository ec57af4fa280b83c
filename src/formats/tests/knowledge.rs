use std::rc::Rc;

use crate::{
    analysis::Session,
    cli,
    formats::{gene_names::GeneNames, knowledge::read_regulons, source::Source},
    study::{CellMarkers, Dependencies, GenePositions, PathwayWeights, Regulons, Resource},
};

pub fn bundled<T: Resource>(name: &str) -> Rc<T> {
    Session::new(cli::bundle()).unwrap().scope(None).library.find::<T>(name).unwrap().load().unwrap()
}

#[test]
fn the_bundled_tables_have_what_their_sources_say() {
    let regulons = bundled::<Regulons>("collectri");
    assert_eq!(regulons.footprints.len(), 1176);
    assert_eq!(regulons.footprints.iter().find(|regulon| regulon.name == "TP53").unwrap().genes.len(), 964);
    assert_eq!(bundled::<PathwayWeights>("progeny").footprints.len(), 14);
    assert_eq!(bundled::<CellMarkers>("mcp-counter").marked_by("CD3D").unwrap().compartment, "immune");
    let dependencies = bundled::<Dependencies>("depmap");
    assert_eq!(dependencies.genes.values().filter(|gene| gene.is_common_essential).count(), 1827);
    let tp53 = &bundled::<GenePositions>("ensembl").genes["TP53"];
    assert_eq!((tp53.cytoband.as_deref(), tp53.coding_length), (Some("17p13.1"), Some(1182)));
}

#[test]
fn regulons_are_read_under_other_headers_and_refused_with_a_reason() {
    let names: GeneNames = cli::bundle().gene_names().unwrap();
    let read = |text: &str| read_regulons(&Source::from_bytes("net.csv", text), &names);
    let plain = read("regulator\ttarget\tsign\nTP53\tERBB2\t-1\nTP53\tMDM2\t1\n").unwrap();
    assert_eq!(read("target,source,mor\r\nMDM2,tp53,1.0\r\nHER2,tp53,-1\r\n").unwrap(), plain);
    assert!(read("source,target\nTP53,MDM2\n").unwrap_err().message.contains("regulator, target, sign"));
    assert!(read("tf,target,sign\nTP53,MDM2,up\n").unwrap_err().message.contains("not a number"));
    assert!(read("tf,target,sign\nTP53,MDM2,1\nTP53,MDM2,-1\n").unwrap_err().message.contains("another weight"));
}
