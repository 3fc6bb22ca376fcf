//! The table of matrix instructions, against those that LLVM's assembler knows for each chip.

use std::collections::BTreeSet;

use gemmsmith_kernels_sys::Clang;
use gemmsmith_lint::{Linter, Rule};
use gemmsmith_tests::{Run, Sandbox};

use crate::kernels::sandbox_with_clang;
use crate::rules_examples::logic;

const CHIPS: [&str; 8] = [
    "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1151", "gfx1201", "gfx1250",
];

/// Each type as mnemonics spell it, and as a `ProblemType` does.
const TYPES: [(&str, &str); 8] = [
    ("f64", "DataType: D"),
    ("f32", "DataType: S"),
    ("xf32", "DataType: S, F32XdlMathOp: X"),
    ("f16", "DataType: H"),
    ("bf16", "DataType: B"),
    ("i8", "DataType: I8"),
    ("fp8_fp8", "DataType: F8"),
    ("f4", "DataType: F4"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Case {
    chip: &'static str,
    inputs: (&'static str, &'static str),
    is_sparse: bool,
    shape: [u32; 4],
}

fn cases(chip: &'static str) -> impl Iterator<Item = Case> {
    let whole = [[16, 16], [32, 32], [32, 16]]
        .into_iter()
        .flat_map(|[m, n]| (1..8).map(move |power| [m, n, 1 << power, 1]));
    let in_blocks = [(4, 4), (4, 16), (16, 4), (32, 2)]
        .into_iter()
        .flat_map(|(side, blocks)| [1, 2, 4].map(|k| [side, side, k, blocks]));
    whole.chain(in_blocks).flat_map(move |shape| {
        TYPES.into_iter().flat_map(move |inputs| {
            [false, true].map(|is_sparse| Case {
                chip,
                inputs,
                is_sparse,
                shape,
            })
        })
    })
}

impl Case {
    /// The names that the instruction would have, were there one.
    fn mnemonics(self) -> Vec<String> {
        let ([m, n, k, blocks], name) = (self.shape, self.inputs.0);
        let sum = match name {
            "f64" => name,
            "i8" => "i32",
            _ => "f32",
        };
        // The first two generations leave the blocks out of the name, but each lane's share tells them.
        let old_name = match (name, m * k * blocks) {
            ("f64" | "f32", 64) | ("bf16", 128) | ("f16" | "i8", 256) => Some(name),
            ("bf16", 256) => Some("bf16_1k"),
            _ => None,
        };
        let is_mixed = matches!(name, "fp8_fp8" | "f4") && !self.is_sparse;
        let names = [Some(name), is_mixed.then_some("f8f6f4")]
            .into_iter()
            .flatten();
        let (family, endings): (_, Vec<_>) = match (self.chip, self.is_sparse) {
            ("gfx908" | "gfx90a", false) => {
                ("mfma", old_name.into_iter().map(str::to_owned).collect())
            }
            ("gfx942" | "gfx950", false) if blocks > 1 => {
                ("mfma", vec![format!("_{blocks}b_{name}")])
            }
            _ if blocks > 1 => return Vec::new(),
            (chip, is_sparse) if chip.starts_with("gfx9") => (
                if is_sparse { "smfmac" } else { "mfma" },
                names.map(|name| format!("_{name}")).collect(),
            ),
            (_, is_sparse) => (
                if is_sparse { "swmmac" } else { "wmma" },
                names
                    .map(|name| format!("_{}", name.replace("i8", "iu8")))
                    .collect(),
            ),
        };
        let spell = |ending| format!("v_{family}_{sum}_{m}x{n}x{k}{ending}");
        endings.iter().map(spell).collect()
    }

    fn passes_lint(self) -> bool {
        let text = logic(&format!(
            "ArchitectureName: {}\nProblemType: {{{}, Sparse: {}}}\nSolutions: [{{MatrixInstruction: {:?}}}]\n",
            self.chip,
            self.inputs.1,
            u8::from(self.is_sparse),
            self.shape
        ));
        let linter = Linter::new([Rule::MatrixInstruction]);
        linter.check("a.yaml".as_ref(), text.as_bytes()).is_empty()
    }

    /// Upstream's own table has these: its generator emulates f32 and xf32 on bf16 instructions, and
    /// LLVM 22 has no f64 instruction for gfx1250.
    fn is_beyond_the_assembler(self) -> bool {
        let [m, n, k, blocks] = self.shape;
        !self.is_sparse
            && (m, blocks) == (n, 1)
            && matches!(
                (self.chip, self.inputs.0, m, k),
                ("gfx942" | "gfx950", "xf32", 16, 16)
                    | ("gfx950", "xf32", 16, 8)
                    | ("gfx950", "xf32", 32, 4)
                    | ("gfx950", "f32" | "xf32", 16, 32)
                    | ("gfx950", "f32" | "xf32", 32, 16)
                    | ("gfx1250", "xf32", 16, 4 | 8 | 32)
                    | ("gfx1250", "f64", 16, 4)
            )
    }
}

/// The assembler misses the operands of an instruction that the chip has, and refuses any other by name.
fn assembled(sandbox: &Sandbox, chip: &'static str) -> BTreeSet<Case> {
    let lines: Vec<_> = cases(chip)
        .flat_map(|case| {
            case.mnemonics()
                .into_iter()
                .map(move |line| (line + "\n", case))
        })
        .collect();
    sandbox.write(
        "all.s",
        lines.iter().map(|(line, _)| &**line).collect::<String>(),
    );
    let mut clang = sandbox.command(Clang::find().unwrap().program());
    clang.args([
        "--target=amdgcn-amd-amdhsa",
        &format!("-mcpu={chip}"),
        "-c",
        "all.s",
    ]);
    let messages = Run::of(&mut clang).exits(1).stderr;
    let known = messages
        .lines()
        .filter(|line| line.contains("too few operands"));
    known
        .map(|line| lines[line.split(':').nth(1).unwrap().parse::<usize>().unwrap() - 1].1)
        .collect()
}

#[test]
fn each_chip_has_the_instructions_that_the_assembler_gives_it() {
    let Some(sandbox) = sandbox_with_clang() else {
        return;
    };
    let of_rdna_4 = assembled(&sandbox, "gfx1201");
    assert!(!of_rdna_4.is_empty());
    for chip in CHIPS {
        let mut expected = assembled(&sandbox, chip);
        // LLVM 22 lets gfx1250 use the shallower instructions of gfx1201, which its own replace.
        expected.retain(|&case| {
            chip != "gfx1250"
                || !of_rdna_4.contains(&Case {
                    chip: "gfx1201",
                    ..case
                })
        });
        expected.extend(cases(chip).filter(|case| case.is_beyond_the_assembler()));
        let accepted = cases(chip).filter(|case| case.passes_lint()).collect();
        let differences: Vec<_> = expected.symmetric_difference(&accepted).collect();
        assert!(differences.is_empty(), "{differences:?}");
    }
}
