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

/// Keys that a file may leave out, and their values.
pub(super) type Defaults = &'static [(&'static str, u64)];

#[derive(Clone, Copy)]
pub(super) struct Family {
    pub qkv_bias: Bias,
    pub output_bias: Bias,
    pub mlp_bias: Bias,
    /// That of the layer that gives logits. An encoder has none but that of its task.
    pub head: Option<Bias>,
    pub defaults: Defaults,
    /// Whether the MLP is four times as wide as the model, unless the file says otherwise.
    pub widens_by_four: bool,
    /// Whether all heads share their keys, unless the file says otherwise.
    pub is_multi_query: bool,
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
    head: Some(Bias::Never),
    defaults: &[],
    widens_by_four: false,
    is_multi_query: false,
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

/// GPT-2's block.
const GPT: Family = Family {
    fuses_qkv: true,
    widens_by_four: true,
    ..classic(Bias::Always)
};

// A `text_config` is saved without the keys that have their defaults.
#[rustfmt::skip]
const OF_LLAMA: Defaults = &[
    ("hidden_size", 4096), ("intermediate_size", 11008), ("num_hidden_layers", 32), ("num_attention_heads", 32),
    ("vocab_size", 32000),
];
#[rustfmt::skip]
const OF_MISTRAL: Defaults = &[
    ("hidden_size", 4096), ("intermediate_size", 14336), ("num_hidden_layers", 32), ("num_attention_heads", 32),
    ("num_key_value_heads", 8), ("vocab_size", 32000),
];
#[rustfmt::skip]
const OF_GEMMA_3: Defaults = &[
    ("hidden_size", 2304), ("intermediate_size", 9216), ("num_hidden_layers", 26), ("num_attention_heads", 8),
    ("num_key_value_heads", 4), ("head_dim", 256), ("vocab_size", 262_208),
];
const HEADS_OF_128: Defaults = &[("head_dim", 128)];

#[rustfmt::skip]
const FAMILIES: &[(&[&str], Family)] = &[
    (&["llama"], Family { defaults: OF_LLAMA, ..Family::LLAMA }),
    (&["granite", "smollm3"], Family::LLAMA),
    (&["mistral"], Family { defaults: OF_MISTRAL, ..PLAIN }),
    (&["mixtral", "exaone4"], PLAIN),
    (&["cohere", "cohere2", "olmo", "olmo2", "olmo3", "olmoe", "qwen3_moe", "granitemoe"], attention(ATTENTION)),
    (&["gemma", "gemma2"], Family { defaults: &[("head_dim", 256)], ..attention(ATTENTION) }),
    (&["gemma3_text"], Family { defaults: OF_GEMMA_3, ..attention(ATTENTION) }),
    (&["phimoe"], Family { head: Some(Bias::If("lm_head_bias")), ..attention(ATTENTION) }),
    (&["ernie4_5"], Family { defaults: HEADS_OF_128, is_gated: true, ..classic(Bias::If("use_bias")) }),
    (&["seed_oss"], Family {
        qkv_bias: Bias::Unless("attention_bias"), output_bias: Bias::If("attention_out_bias"), defaults: HEADS_OF_128,
        ..Family::LLAMA
    }),
    (&["apertus", "arcee", "nemotron"], Family { is_gated: false, ..Family::LLAMA }),
    (&["qwen2"], Family { qkv_bias: Bias::Always, ..PLAIN }),
    (&["qwen2_moe"], Family { qkv_bias: Bias::Unless("qkv_bias"), ..PLAIN }),
    (&["qwen3"], Family { defaults: HEADS_OF_128, ..attention(ATTENTION) }),
    (&["stablelm"], Family { qkv_bias: Bias::If("use_qkv_bias"), ..PLAIN }),
    (&["phi3"], Family { fuses_qkv: true, fuses_gate: true, ..PLAIN }),
    (&["glm", "glm4"], Family { qkv_bias: Bias::Unless("attention_bias"), fuses_gate: true, defaults: HEADS_OF_128, ..PLAIN }),
    (&["glm4_moe"], Family { qkv_bias: ATTENTION, routes_in_f32: true, ..PLAIN }),
    (&["deepseek_v2", "deepseek_v3"], Family { routes_in_f32: true, ..attention(ATTENTION) }),
    (&["gpt_oss"], Family {
        defaults: &[("head_dim", 64)], stores_experts_by_input: true, router_bias: Bias::Always,
        ..attention(Bias::Unless("attention_bias"))
    }),
    (&["phi"], Family { head: Some(Bias::Always), ..classic(Bias::Always) }),
    (&["starcoder2"], classic(Bias::Unless("use_bias"))),
    (&["opt"], classic(Bias::Unless("enable_bias"))),
    (&["gpt_neox"], Family { fuses_qkv: true, mlp_bias: Bias::Always, ..classic(Bias::Unless("attention_bias")) }),
    (&["gpt2"], Family { is_stored_by_input: true, ..GPT }),
    (&["bloom", "persimmon"], GPT),
    (&["gpt_bigcode"], Family { is_multi_query: true, ..GPT }),
    (&["falcon"], Family { fuses_qkv: true, widens_by_four: true, is_multi_query: true, ..classic(Bias::Never) }),
    (&["gptj"], Family { mlp_bias: Bias::Always, head: Some(Bias::Always), widens_by_four: true, ..classic(Bias::Never) }),
    (&["bert", "roberta", "xlm-roberta", "distilbert"], Family { head: None, ..classic(Bias::Always) }),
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

#[cfg(test)]
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().flat_map(|(names, _)| names.iter().copied())
}
