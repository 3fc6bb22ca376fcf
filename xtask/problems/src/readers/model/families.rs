//! What a model's type says of its layers, and its `config.json` does not.

/// Whether some layers have a bias.
#[derive(Clone, Copy)]
pub(super) enum Bias {
    Never,
    Always,
    /// If this key is true.
    If(&'static str),
    /// Unless this key is false.
    Unless(&'static str),
}

/// The layer that gives logits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Head {
    Plain,
    Biased,
    /// An encoder's depends on its task.
    None,
}

#[derive(Clone, Copy)]
pub(super) struct Family {
    pub qkv_bias: Bias,
    pub output_bias: Bias,
    pub mlp_bias: Bias,
    pub head: Head,
    /// The size of a head where none is given, if it is not the hidden size over the heads.
    pub head_size: Option<u64>,
    /// Whether the MLP has a gate beside its first layer.
    pub is_gated: bool,
    pub fuses_qkv: bool,
    pub fuses_gate: bool,
    /// Whether weights are stored with a row for each input, as in GPT-2's `Conv1D`.
    pub is_stored_by_input: bool,
    /// The same for the experts' weights.
    pub stores_experts_by_input: bool,
    pub router_bias: Bias,
    pub routes_in_f32: bool,
}

const ATTENTION: Bias = Bias::If("attention_bias");

const PLAIN: Family = Family {
    qkv_bias: Bias::Never,
    output_bias: Bias::Never,
    mlp_bias: Bias::Never,
    head: Head::Plain,
    head_size: None,
    is_gated: true,
    fuses_qkv: false,
    fuses_gate: false,
    is_stored_by_input: false,
    stores_experts_by_input: false,
    router_bias: Bias::Never,
    routes_in_f32: false,
};

const fn attention(bias: Bias) -> Family {
    Family {
        qkv_bias: bias,
        output_bias: bias,
        ..PLAIN
    }
}

/// The first transformers' block: no gate, and a bias everywhere.
const fn classic(bias: Bias) -> Family {
    Family {
        mlp_bias: bias,
        is_gated: false,
        ..attention(bias)
    }
}

#[rustfmt::skip]
const FAMILIES: &[(&[&str], Family)] = &[
    (&["llama", "granite", "smollm3"], Family::LLAMA),
    (&["mistral", "mixtral"], PLAIN),
    (&["cohere", "olmo", "olmo2", "olmoe", "qwen3_moe"], attention(ATTENTION)),
    (&["gemma", "gemma2", "gemma3_text"], Family { head_size: Some(256), ..attention(ATTENTION) }),
    (&["qwen2"], Family { qkv_bias: Bias::Always, ..PLAIN }),
    (&["qwen2_moe"], Family { qkv_bias: Bias::Unless("qkv_bias"), ..PLAIN }),
    (&["qwen3"], Family { head_size: Some(128), ..attention(ATTENTION) }),
    (&["stablelm"], Family { qkv_bias: Bias::If("use_qkv_bias"), ..PLAIN }),
    (&["phi3"], Family { fuses_qkv: true, fuses_gate: true, ..PLAIN }),
    (&["glm", "glm4"], Family { qkv_bias: Bias::Unless("attention_bias"), fuses_gate: true, head_size: Some(128), ..PLAIN }),
    (&["glm4_moe"], Family { qkv_bias: ATTENTION, routes_in_f32: true, ..PLAIN }),
    (&["deepseek_v2", "deepseek_v3"], Family { routes_in_f32: true, ..attention(ATTENTION) }),
    (&["gpt_oss"], Family {
        head_size: Some(64), stores_experts_by_input: true, router_bias: Bias::Always,
        ..attention(Bias::Unless("attention_bias"))
    }),
    (&["phi"], Family { head: Head::Biased, ..classic(Bias::Always) }),
    (&["starcoder2"], classic(Bias::Unless("use_bias"))),
    (&["opt"], classic(Bias::Unless("enable_bias"))),
    (&["gpt_neox"], Family { fuses_qkv: true, mlp_bias: Bias::Always, ..classic(Bias::Unless("attention_bias")) }),
    (&["gpt2"], Family { fuses_qkv: true, is_stored_by_input: true, ..classic(Bias::Always) }),
    (&["bert", "roberta", "xlm-roberta", "distilbert"], Family { head: Head::None, ..classic(Bias::Always) }),
];

impl Family {
    pub const LLAMA: Self = Self {
        mlp_bias: Bias::If("mlp_bias"),
        ..attention(ATTENTION)
    };

    pub fn named(model_type: &str) -> Option<&'static Self> {
        let found = FAMILIES
            .iter()
            .find(|(names, _)| names.contains(&model_type));
        found.map(|(_, family)| family)
    }
}
