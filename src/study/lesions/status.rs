//! Who has a lesion, as a column that any analysis can group by or adjust for.

use serde::{Deserialize, Serialize};

use super::{Assays, HIGH_LEVEL};
use crate::study::{Attribute, Study};

/// Joins the lesions of a union, as in `KEAP1_mutation+NFE2L2_mutation`.
const OR: char = '+';
const UNION_LEVELS: Levels = Levels { altered: "altered", unaltered: "unaltered" };

/// The ways in which a gene can be altered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum LesionKind {
    /// A change of its sequence.
    Mutation,
    /// A high gain of copies.
    Amplification,
    /// A deep loss of copies.
    Deletion,
}

/// The two values of a lesion's column.
pub struct Levels {
    pub altered: &'static str,
    pub unaltered: &'static str,
}

impl LesionKind {
    pub(crate) const ALL: [Self; 3] = [Self::Mutation, Self::Amplification, Self::Deletion];

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Mutation => "mutation",
            Self::Amplification => "amplification",
            Self::Deletion => "deletion",
        }
    }

    pub(crate) fn levels(self) -> Levels {
        match self {
            Self::Mutation => Levels { altered: "mutated", unaltered: "wild type" },
            Self::Amplification => Levels { altered: "amplified", unaltered: "not amplified" },
            Self::Deletion => Levels { altered: "deleted", unaltered: "not deleted" },
        }
    }
}

/// A gene's mutation, amplification or deletion.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Lesion {
    pub(crate) gene: String,
    pub(crate) kind: LesionKind,
}

impl Lesion {
    /// One kind of lesion in one gene.
    pub fn new(gene: &str, kind: LesionKind) -> Self {
        Self { gene: gene.into(), kind }
    }

    /// Such as `TP53_mutation`.
    pub fn column_name(&self) -> String {
        format!("{}_{}", self.gene, self.kind.noun())
    }

    /// The lesion that a column's name stands for, in any letter case, if the study has measured its gene.
    pub(crate) fn named(name: &str, study: &Study) -> Option<Self> {
        let (gene, noun) = name.trim().rsplit_once('_')?;
        let kind = LesionKind::ALL.into_iter().find(|kind| kind.noun().eq_ignore_ascii_case(noun))?;
        let (listed, unlisted): (&[String], &[String]) = match kind {
            LesionKind::Mutation => {
                let assay = study.assays.mutations.as_ref()?;
                (&assay.genes, if assay.is_exome() { &study.genes } else { &[] })
            }
            LesionKind::Amplification | LesionKind::Deletion => (&study.assays.copy_number.as_ref()?.genes, &[]),
        };
        Some(Self::new(listed.iter().chain(unlisted).find(|known| known.eq_ignore_ascii_case(gene))?, kind))
    }

    /// Whether each sample has it, where that is known. Nothing if no assay can say.
    pub fn status(&self, assays: &Assays) -> Option<Vec<Option<bool>>> {
        let sign = match self.kind {
            LesionKind::Mutation => return Some(assays.mutations.as_ref()?.status(&self.gene)),
            LesionKind::Amplification => 1.0,
            LesionKind::Deletion => -1.0,
        };
        let ratios = assays.copy_number.as_ref()?.of_gene(&self.gene)?;
        Some(ratios.iter().map(|ratio| (!ratio.is_nan()).then_some(sign * ratio > HIGH_LEVEL)).collect())
    }

    pub(crate) fn column(&self, assays: &Assays) -> Option<Attribute> {
        Some(self.kind.levels().column(self.column_name(), &self.status(assays)?))
    }
}

impl Levels {
    fn column(&self, name: String, status: &[Option<bool>]) -> Attribute {
        let level = |is_altered: bool| if is_altered { self.altered } else { self.unaltered }.to_string();
        Attribute { name, values: status.iter().map(|known| known.map(level)).collect() }
    }
}

/// One lesion makes a sample altered, whatever is unknown of the others.
fn either(first: Option<bool>, second: Option<bool>) -> Option<bool> {
    if first == Some(true) || second == Some(true) { Some(true) } else { first.and(second) }
}

impl Study {
    /// Adds the column of a lesion or of a union, if the name is that of one and no column has it yet.
    pub(crate) fn add_lesion_column(&mut self, name: &str) {
        let lesions: Option<Vec<Lesion>> = name.split(OR).map(|part| Lesion::named(part, self)).collect();
        let Some(lesions) = lesions.filter(|_| self.clinical.attribute(name).is_err()) else { return };
        let mut status = vec![Some(false); self.samples.len()];
        for more in lesions.iter().filter_map(|lesion| lesion.status(&self.assays)) {
            status = status.into_iter().zip(more).map(|(first, second)| either(first, second)).collect();
        }
        let (name, levels) = match &lesions[..] {
            [only] => (only.column_name(), only.kind.levels()),
            _ => (name.to_string(), UNION_LEVELS),
        };
        self.clinical.references.insert(name.clone(), levels.unaltered.into());
        self.clinical.attributes.push(levels.column(name, &status));
    }

    /// The study with a column for each lesion that some settings name, unless they name none.
    pub(crate) fn with_lesions_named<'a>(&self, settings: impl Iterator<Item = &'a String>) -> Option<Self> {
        let is_new_lesion = |name: &&str| {
            name.split(OR).all(|part| Lesion::named(part, self).is_some()) && self.clinical.attribute(name).is_err()
        };
        let names = settings.flat_map(|text| text.split([',', '='])).map(str::trim);
        let mut extended: Option<Self> = None;
        for name in names.filter(is_new_lesion) {
            extended.get_or_insert_with(|| self.clone()).add_lesion_column(name);
        }
        extended
    }
}
