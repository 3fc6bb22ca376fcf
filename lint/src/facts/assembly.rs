//! The directives and the metadata of an assembly file.

use std::collections::{HashMap, HashSet};

use gemmsmith_schema::keys::{KernelInfo, KernelMetadata, Solution};
use gemmsmith_schema::yaml::{Node, Span};
use gemmsmith_schema::{File, Record};

use super::items;

/// A line such as `.globl name`.
#[derive(Clone, Copy)]
pub(crate) struct Directive<'d> {
    pub name: &'d str,
    /// The first operand, without quotes.
    pub operand: &'d str,
    pub span: Span,
}

pub(crate) struct Assembly<'d> {
    /// The directives that name symbols or describe kernels, in order.
    pub directives: Vec<Directive<'d>>,

    pub labels: HashSet<&'d str>,
    /// The `.amdhsa_` directives of each kernel.
    pub descriptors: HashMap<&'d str, Vec<Directive<'d>>>,
    pub metadata: Option<Node<'d>>,
    pub config: Option<Record<'d, Solution>>,
    pub kernels: Vec<Record<'d, KernelInfo>>,
}

const KEPT: [&str; 7] = [
    ".amdgcn_target",
    ".globl",
    ".global",
    ".weak",
    ".protected",
    ".type",
    ".amdhsa_kernel",
];

impl<'d> Assembly<'d> {
    pub fn read(text: &'d str, file: &'d File<'_>) -> Self {
        let part = |root: Node<'d>, name: &str| root.get(name);
        let kernels = file
            .roots()
            .flat_map(|root| items(part(root, KernelMetadata::amdhsa_kernels.field().name)));
        let config = file
            .roots()
            .find_map(|root| part(root, KernelMetadata::custom_config.field().name));
        let mut assembly = Self {
            directives: Vec::new(),
            labels: HashSet::new(),
            descriptors: HashMap::new(),
            metadata: file.roots().next(),
            config: config.and_then(|config| Record::read(config).ok()),
            kernels: kernels
                .filter_map(|kernel| Record::read(kernel).ok())
                .collect(),
        };
        if assembly.metadata.is_some() {
            assembly.read_lines(text);
        }
        assembly
    }

    fn read_lines(&mut self, text: &'d str) {
        let span = |part: &str| {
            let start = part.as_ptr() as usize - text.as_ptr() as usize;
            Span::new(start, start + part.len())
        };
        let (mut in_comment, mut in_metadata, mut kernel) = (false, false, None);
        for line in gemmsmith_schema::yaml::unmarked(text).split(['\n', '\r']) {
            let code = if in_metadata {
                line
            } else {
                code_of(line, &mut in_comment)
            }
            .trim();
            let (word, rest) = code
                .split_once([' ', '\t'])
                .unwrap_or((code, &code[code.len()..]));
            let rest = rest.trim_start();
            let operand = if kernel.is_some() {
                rest
            } else {
                rest.split(',').next().unwrap_or(rest)
            };
            let operand = operand.trim_end().trim_matches('"');
            let directive = Directive {
                name: word,
                operand,
                span: span(operand),
            };
            match word {
                ".amdgpu_metadata" => in_metadata = true,
                ".end_amdgpu_metadata" => in_metadata = false,
                _ if in_metadata => {}
                ".end_amdhsa_kernel" => kernel = None,
                // Only functions can be kernels.
                ".type" if !rest.contains("function") => {}
                _ if KEPT.contains(&word) => {
                    self.directives.push(directive);
                    if word == ".amdhsa_kernel" {
                        kernel = Some(operand);
                        self.descriptors.insert(operand, Vec::new());
                    }
                }
                _ => match kernel.filter(|_| word.starts_with(".amdhsa_")) {
                    Some(kernel) => self.descriptors.entry(kernel).or_default().push(directive),
                    None => self.labels.extend(labels(code)),
                },
            }
        }
    }

    pub fn has_directive(&self, names: &[&str]) -> bool {
        self.directives
            .iter()
            .any(|each| names.contains(&each.name))
    }

    /// The architecture in `.amdgcn_target`.
    pub fn target(&self) -> Option<&'d str> {
        let triple = self
            .directives
            .iter()
            .find(|each| each.name == ".amdgcn_target")?
            .operand;
        gemmsmith_target::name::in_triple(triple)
    }

    /// Whether symbols may come from macros or other files, so that the text does not tell them.
    pub fn has_computed_symbols(&self) -> bool {
        self.directives
            .iter()
            .any(|each| each.operand.contains('\\'))
    }
}

/// The labels that a line begins with.
fn labels(code: &str) -> impl Iterator<Item = &str> {
    code.split_inclusive(':')
        .map_while(|part| part.strip_suffix(':'))
        .map(|label| label.trim().trim_matches('"'))
        .take_while(|label| !label.contains([' ', '\t']))
}

/// The first stretch of a line that is no comment.
fn code_of<'t>(mut line: &'t str, in_comment: &mut bool) -> &'t str {
    let mut code = &line[..0];
    loop {
        if *in_comment {
            let Some((_, rest)) = line.split_once("*/") else {
                return code;
            };
            (line, *in_comment) = (rest, false);
        }
        let bytes = line.as_bytes();
        let opens =
            |&at: &usize| bytes[at] == b';' || matches!(bytes.get(at + 1), Some(b'/' | b'*'));
        let end = memchr::memchr2_iter(b'/', b';', bytes)
            .find(opens)
            .unwrap_or(line.len());
        if code.trim().is_empty() {
            code = &line[..end];
        }
        let Some(rest) = line[end..].strip_prefix("/*") else {
            return code;
        };
        (line, *in_comment) = (rest, true);
    }
}
