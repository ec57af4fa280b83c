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

/// Whether a link of this information stays. `rivals` are all regulators of its gene with their information on it, the
/// strongest first. `with_regulator` gives a rival's information on the link's regulator, or 0 if they are not linked.
pub fn is_direct(
    information: f32,
    rivals: &[(u32, f32)],
    with_regulator: impl Fn(usize) -> f32,
    tolerance: f32,
) -> bool {
    let is_stronger = |other: f32| (1.0 - tolerance) * other > information;
    !rivals.iter().take_while(|rival| is_stronger(rival.1)).any(|rival| is_stronger(with_regulator(rival.0 as usize)))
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
    // Each node's regulators, the strongest first.
    let mut regulators_of: Vec<Vec<(u32, f32)>> = vec![Vec::new(); nodes];
    for link in links.iter().filter(|link| link.regulator != link.gene) {
        regulators_of[link.gene as usize].push((link.regulator, link.information));
        if !outgoing[link.gene as usize].is_empty() {
            regulators_of[link.regulator as usize].push((link.gene, link.information));
        }
    }
    regulators_of.iter_mut().for_each(|list| list.sort_unstable_by(|a, b| b.1.total_cmp(&a.1)));

    let (mut stays, mut with_regulator) = (vec![true; links.len()], vec![0.0; nodes]);
    for (outgoing, neighbours) in outgoing.iter().zip(&regulators_of).filter(|pair| !pair.0.is_empty()) {
        neighbours.iter().rev().for_each(|&(other, information)| with_regulator[other as usize] = information);
        for &at in outgoing {
            let Link { gene, information, .. } = links[at as usize];
            let rivals = &regulators_of[gene as usize];
            stays[at as usize] = is_direct(information, rivals, |rival| with_regulator[rival], tolerance);
        }
        neighbours.iter().for_each(|&(other, _)| with_regulator[other as usize] = 0.0);
    }
    stays
}
