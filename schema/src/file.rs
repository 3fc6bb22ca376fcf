//! Telling a file's kind from its content.

use crate::keys::{self, BenchmarkGroup, Config, LogicDict};
use crate::yaml::{Dialect, Document, Error, Node, Span};
use crate::{Family, Shape, family, metadata_blocks};

/// What a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    /// TensileLite's library logic, in either layout.
    Logic,
    /// Classic Tensile's, which rocBLAS is built from.
    TensileLogic,
    /// A tuning or benchmark config.
    Config,
    /// A config or a custom kernel of classic Tensile, of which the model says nothing.
    TensileOther,
    /// A kernel's assembly, or its metadata alone.
    Kernel,
    /// Any other YAML.
    Other,
}

impl FileKind {
    /// The shape of a document of this kind.
    pub fn shape(self) -> Option<&'static Shape> {
        match self {
            Self::Logic => Some(keys::LOGIC),
            Self::TensileLogic => Some(keys::TENSILE_LOGIC),
            Self::Config => Some(keys::CONFIG),
            Self::Kernel => Some(keys::KERNEL_METADATA),
            Self::TensileOther | Self::Other => None,
        }
    }

    /// Whether it is logic, of either family.
    pub fn is_logic(self) -> bool {
        matches!(self, Self::Logic | Self::TensileLogic)
    }

    fn of_logic(root: Node<'_>) -> Self {
        match family::of_logic(root) {
            Family::TensileLite => Self::Logic,
            Family::Tensile => Self::TensileLogic,
        }
    }

    fn dialect(self) -> Dialect {
        match self {
            Self::Logic => Dialect::Build,
            Self::Config => Dialect::Strict,
            Self::TensileLogic | Self::TensileOther | Self::Kernel | Self::Other => Dialect::PyYaml,
        }
    }

    /// The kind of a file whose first document is `root`.
    pub fn of(root: Node<'_>) -> Self {
        let has = |key: &str| root.get(key).is_some();
        let count = |keys: &[&str]| keys.iter().filter(|key| has(key)).count();
        let logic_keys = [
            LogicDict::Solutions.field().name,
            LogicDict::ProblemType.field().name,
            LogicDict::ArchitectureName.field().name,
            LogicDict::ScheduleName.field().name,
            LogicDict::ExactLogic.field().name,
            LogicDict::DefaultSolution.field().name,
        ];
        let config_keys = [
            Config::BenchmarkProblems.field().name,
            Config::GlobalParameters.field().name,
        ];
        if is_logic_list(root) {
            Self::of_logic(root)
        } else if count(&config_keys) > 0
            || root
                .get("LibraryLogic")
                .is_some_and(|part| part.entries().is_some())
        {
            // Classic Tensile also takes a config whose one problem stands at the top level.
            let problems = root.get(Config::BenchmarkProblems.field().name);
            match family::of_parameters(
                problems.or_else(|| root.get(BenchmarkGroup::ForkParameters.field().name)),
            ) {
                Family::TensileLite => Self::Config,
                Family::Tensile => Self::TensileOther,
            }
        } else if count(&logic_keys) >= 3
            || (count(&logic_keys) == 2 && has("MinimumRequiredVersion"))
        {
            Self::of_logic(root)
        } else if has("custom.config") || has("amdhsa.kernels") {
            Self::Kernel
        } else {
            Self::Other
        }
    }
}

/// Either mark is enough, so that a damaged file is still checked as logic. Upstream's lists of
/// benchmarked solutions begin with the version too, but go on with a mapping of sizes.
fn is_logic_list(root: Node<'_>) -> bool {
    let head: Vec<_> = root.items().into_iter().flatten().take(5).collect();
    let has = |item: usize, key: &str| head.get(item).is_some_and(|item| item.get(key).is_some());
    (has(0, "MinimumRequiredVersion") && !has(1, "ProblemSizes"))
        || (has(4, "OperationType") && head[1].text().is_some())
}

/// A file's YAML, with scalars typed as upstream types those of its kind.
#[derive(Debug)]
pub struct File<'t> {
    /// What the file is for.
    pub kind: FileKind,
    /// The whole of a YAML file, or each metadata block of an assembly file.
    pub parts: Vec<Document<'t>>,
}

impl<'t> File<'t> {
    /// Reads a YAML file.
    pub fn yaml(text: &'t str) -> Result<Self, Error> {
        Document::parse(text).map(Self::of)
    }

    /// The file that `document` is the whole of.
    pub fn of(document: Document<'t>) -> Self {
        let kind = document.root().map_or(FileKind::Other, FileKind::of);
        Self {
            kind,
            parts: vec![document.with_dialect(kind.dialect())],
        }
    }

    /// Reads an assembly file. One without metadata has no parts.
    pub fn assembly(text: &'t str) -> Result<Self, Error> {
        let parse = |block: Span| Document::parse_part(text, block);
        let parts: Vec<Document<'t>> = metadata_blocks(text)?
            .into_iter()
            .map(parse)
            .collect::<Result<_, _>>()?;
        let mut roots = parts.iter().flat_map(Document::roots);
        let kind = match family::of_parameters(roots.find_map(|root| root.get("custom.config"))) {
            Family::TensileLite => FileKind::Kernel,
            Family::Tensile => FileKind::TensileOther,
        };
        Ok(Self { kind, parts })
    }

    /// The root of every document that is not empty.
    pub fn roots(&self) -> impl Iterator<Item = Node<'_>> {
        self.parts
            .iter()
            .flat_map(Document::roots)
            .filter(|root| !root.is_null())
    }

    /// The first alias whose anchor is not in the file. Only other YAML may have one, for it can
    /// be included into a file that has the anchor.
    pub fn dangling_alias(&self) -> Option<Error> {
        let (span, _) = self
            .parts
            .iter()
            .flat_map(Document::aliases)
            .find(|(_, resolved)| !resolved)?;
        (self.kind != FileKind::Other).then(|| Error::syntax(span, "this alias has no anchor"))
    }
}
