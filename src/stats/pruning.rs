//! ARACNE's removal of indirect edges (Margolin et al. 2006).
//!
//! If `j` acts on `g` only through `k`, then `j` tells less about `g` than either step of that path does. So the
//! weakest edge of a triangle is dropped. Any estimate of information will do.

/// A significant dependence. Both ends are numbered alike, so a regulator has the same number as a gene.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Link {
    pub regulator: u32,
    pub gene: u32,
    pub information: f32,
}

/// For each link, whether it stays.
///
/// The link from `j` to `g` goes if another regulator `k` is linked to both and
/// `I(j, g) < (1 - tolerance) min(I(j, k), I(k, g))`. All links are judged on the unpruned graph. A regulator is
/// whatever is the `regulator` of some link; a link between two of them may be listed in one direction or in both.
pub fn direct_links(links: &[Link], tolerance: f32) -> Vec<bool> {
    let nodes = links.iter().map(|link| link.regulator.max(link.gene) as usize + 1).max().unwrap_or(0);
    let mut outgoing = vec![Vec::new(); nodes];
    for (at, link) in links.iter().enumerate() {
        outgoing[link.regulator as usize].push(at as u32);
    }
    // Each node's regulators, the strongest first, with the information below which they explain a link away.
    let mut regulators_of: Vec<Vec<(u32, f32)>> = vec![Vec::new(); nodes];
    for link in links.iter().filter(|link| link.regulator != link.gene) {
        let bar = (1.0 - tolerance) * link.information;
        regulators_of[link.gene as usize].push((link.regulator, bar));
        if !outgoing[link.gene as usize].is_empty() {
            regulators_of[link.regulator as usize].push((link.gene, bar));
        }
    }
    regulators_of.iter_mut().for_each(|list| list.sort_unstable_by(|a, b| b.1.total_cmp(&a.1)));

    let (mut stays, mut bars) = (vec![true; links.len()], vec![f32::NEG_INFINITY; nodes]);
    for (outgoing, neighbours) in outgoing.iter().zip(&regulators_of).filter(|pair| !pair.0.is_empty()) {
        neighbours.iter().rev().for_each(|&(other, bar)| bars[other as usize] = bar);
        for &at in outgoing {
            let Link { gene, information, .. } = links[at as usize];
            let mut stronger = regulators_of[gene as usize].iter().take_while(|pair| pair.1 > information);
            stays[at as usize] = !stronger.any(|&(other, _)| bars[other as usize] > information);
        }
        neighbours.iter().for_each(|&(other, _)| bars[other as usize] = f32::NEG_INFINITY);
    }
    stays
}
