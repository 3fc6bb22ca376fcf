//! The `custom.config` of a hand-written kernel, which overrides the solutions that name it.

use gemmsmith_schema::keys::{InternalSupportParams, KernelMetadata, Solution};
use gemmsmith_schema::yaml::{Document, Error, Node};
use gemmsmith_schema::{File, Record, metadata_blocks};
use self_cell::self_cell;

type Config<'d> = Record<'d, Solution>;

self_cell! {
    struct Parsed {
        owner: String,
        #[covariant]
        dependent: Document,
    }
}

self_cell! {
    struct LookedUp {
        owner: Parsed,
        #[covariant]
        dependent: Config,
    }
}

/// A kernel's metadata, parsed once for all solutions and held without the assembly around it.
pub struct KernelConfig(LookedUp);

impl KernelConfig {
    /// That of the first block of `file` that has one, with that block's root. `file` is the assembly
    /// in `text`.
    pub fn find<'f>(text: &str, file: &'f File<'_>) -> Result<Option<(Self, Node<'f>)>, Error> {
        for (block, part) in metadata_blocks(text)?.into_iter().zip(&file.parts) {
            let Some(root) = part.root() else { continue };
            if config(root)?.is_none() {
                continue;
            }
            let parsed =
                Parsed::try_new(text[block.range()].to_owned(), |own| Document::parse(own))?;
            let looked_up = LookedUp::try_new(parsed, |parsed| {
                let found = parsed.borrow_dependent().root().map_or(Ok(None), config)?;
                found.ok_or_else(|| root.error("`custom.config` is missing"))
            })?;
            return Ok(Some((Self(looked_up), root)));
        }
        Ok(None)
    }

    /// Its values. Their spans count from the start of [`Self::text`].
    pub fn record(&self) -> &Record<'_, Solution> {
        self.0.borrow_dependent()
    }

    /// The YAML of the whole block.
    pub fn text(&self) -> &str {
        self.0.borrow_owner().borrow_owner()
    }
}

/// Fails unless a `custom.config` tells how its kernel takes arguments.
pub(crate) fn require_arguments_version(config: &Record<'_, Solution>) -> Result<(), Error> {
    let support: Option<Record<InternalSupportParams>> =
        config.nested(Solution::InternalSupportParams)?;
    let support =
        support.ok_or_else(|| config.map().error("`InternalSupportParams` is missing"))?;
    support
        .require(InternalSupportParams::KernArgsVersion)
        .map(drop)
}

pub(crate) fn config(metadata: Node<'_>) -> Result<Option<Record<'_, Solution>>, Error> {
    Record::<KernelMetadata>::read(metadata)?.nested(KernelMetadata::custom_config)
}
