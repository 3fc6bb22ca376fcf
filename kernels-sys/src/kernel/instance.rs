//! The translation unit that instantiates one kernel. Every compiler, the emulator's too, gets
//! this same text.

use super::{Kernel, Tiling, Variant};
use crate::{Arch, Scalar};

impl Kernel {
    /// C++ that defines the kernel, given the headers in `hip/`.
    pub fn source(&self, arch: Arch) -> String {
        let body = match self {
            Self::Repack => format!(
                "#include \"repack.h\"\n\
                 GS_KERNEL({self}, gs::RepackArguments, {}, 1) {{ gs::repack(arguments); }}\n",
                Self::REPACK_THREADS
            ),
            Self::Tiled(tiling) => format!(
                "#include \"tiled/gemm.h\"\n\
                 struct Config {{\n{}}};\n\
                 static_assert(gs::Mma<Config::Input>::kN == {});\n{}",
                constants(tiling, arch),
                arch.instruction(tiling.input).n,
                self.entry(tiling, arch, "GemmArguments", "TiledGemm"),
            ),
            Self::Hopper(tiling, variant) => format!(
                "{}#include \"hopper/gemm.h\"\n\
                 struct Config {{\n{}{}}};\n{}",
                wgmma_macros(tiling, variant),
                constants(tiling, arch),
                variant_constants(variant),
                self.entry(tiling, arch, "HopperArguments", "HopperGemm"),
            ),
        };
        let shared_bytes = self.tiling().map_or(0, |tiling| tiling.shared_bytes(arch));
        format!(
            "#define {}\n#define GS_SHARED_BYTES {shared_bytes}\n{body}",
            arch.family_macro()
        )
    }

    fn entry(&self, tiling: &Tiling, arch: Arch, arguments: &str, class: &str) -> String {
        format!(
            "GS_KERNEL({self}, gs::{arguments}, {}, {}) {{ gs::{class}<Config>::run(arguments); }}\n",
            tiling.threads(arch),
            tiling.blocks_per_unit(arch),
        )
    }
}

fn constants(tiling: &Tiling, arch: Arch) -> String {
    let numbers = [
        ("kTileM", tiling.tile[0]),
        ("kTileN", tiling.tile[1]),
        ("kDepth", tiling.depth),
        ("kWavesM", tiling.waves[0]),
        ("kWavesN", tiling.waves[1]),
        ("kStages", tiling.stages),
        ("kClusterM", tiling.cluster[0]),
        ("kClusterN", tiling.cluster[1]),
        ("kThreads", tiling.threads(arch)),
        ("kSharedBytes", tiling.shared_bytes(arch)),
    ];
    let numbers =
        numbers.map(|(name, value)| format!("  static constexpr gs::u32 {name} = {value};\n"));
    format!(
        "  using Input = {};\n{}",
        tiling.input.cpp_name(),
        numbers.concat()
    )
}

fn variant_constants(variant: &Variant) -> String {
    let Variant {
        k_major: [a, b],
        output,
        splits_k,
        reads_c,
        bias,
        activation,
    } = variant;
    format!(
        "  using Output = {};\n  \
         static constexpr bool kAIsKMajor = {a}, kBIsKMajor = {b};\n  \
         static constexpr bool kSplitsK = {splits_k}, kReadsC = {reads_c};\n  \
         static constexpr gs::Bias kBias = gs::Bias::k{bias:?};\n  \
         static constexpr gs::Activation kActivation = gs::Activation::k{activation:?};\n",
        output.cpp_name()
    )
}

/// The text and the operands of `wgmma` in `hip/platform/ptx_hopper.h`. B is its left operand.
fn wgmma_macros(tiling: &Tiling, variant: &Variant) -> String {
    let [transpose_a, transpose_b] = variant.k_major.map(|k_major| u8::from(!k_major));
    let name = tiling.input.name();
    let (types, constraint, immediates) = match tiling.input {
        Scalar::F32 | Scalar::F64 => return String::new(),
        Scalar::I8 => ("k32.s32.s8.s8".into(), 'r', String::new()),
        input if input.is_float8() => (format!("k32.f32.{name}.{name}"), 'f', ", 1, 1".into()),
        _ => (
            format!("k16.f32.{name}.{name}"),
            'f',
            format!(", 1, 1, {transpose_b}, {transpose_a}"),
        ),
    };
    let (n, count) = (tiling.tile[0], tiling.tile[0] / 2);
    let list = |item: &dyn Fn(u32) -> String| (0..count).map(item).collect::<Vec<_>>().join(", ");
    format!(
        "#define GS_WGMMA_TEXT \"{{ .reg .pred p; setp.ne.b32 p, %{}, 0; \
         wgmma.mma_async.sync.aligned.m64n{n}{types} {{{}}}, %{count}, %{}, p{immediates}; }}\"\n\
         #define GS_WGMMA_SUMS(d) {}\n",
        count + 2,
        list(&|index| format!("%{index}")),
        count + 1,
        list(&|index| format!("\"+{constraint}\"((d)[{index}])")),
    )
}
