//! The linear layers of a transformer, as one of the GPUs that share it holds them.

use std::collections::BTreeSet;

use anyhow::ensure;

use super::config::Config;
use super::families::{Bias, Family};

/// One weight matrix.
pub(super) struct Linear {
    pub name: &'static str,
    pub outputs: u64,
    pub inputs: u64,
    /// The blocks that have it.
    pub count: u64,
    pub has_bias: bool,
    pub is_stored_by_input: bool,
    pub is_in_f32: bool,
    /// For an expert's matrix.
    pub routing: Option<Routing>,
}

#[derive(Clone, Copy)]
pub(super) struct Routing {
    experts: u64,
    per_token: u64,
}

impl Routing {
    /// The tokens that an expert gets if they spread evenly, and how many experts then run.
    pub fn spread(self, tokens: u64) -> (u64, u64) {
        let routed = tokens * self.per_token;
        (routed.div_ceil(self.experts), routed.min(self.experts))
    }
}

pub(super) struct Layers<'v> {
    config: Config<'v>,
    family: Family,
    tp: u64,
    hidden: u64,
    /// The blocks that have the part that is being added.
    count: u64,
    linears: Vec<Linear>,
}

impl<'v> Layers<'v> {
    pub fn of(
        mut config: Config<'v>,
        family: &Family,
        tp: u64,
        fused: bool,
    ) -> anyhow::Result<Vec<Linear>> {
        config.defaults = family.defaults;
        let hidden = config.size(&["hidden_size", "n_embd", "n_embed", "dim"])?;
        let blocks = config.size(&["num_hidden_layers", "n_layer", "n_layers"])?;
        let mut layers = Self {
            config,
            family: Family {
                fuses_qkv: family.fuses_qkv || fused,
                fuses_gate: family.fuses_gate || fused,
                ..*family
            },
            tp,
            hidden,
            count: blocks,
            linears: Vec::new(),
        };
        let heads = config.size(&["num_attention_heads", "n_head", "n_heads"])?;
        match config.optional(&["kv_lora_rank"])? {
            Some(rank) => layers.latent_attention(heads, rank)?,
            None => layers.attention(heads)?,
        }
        let experts = config.optional(&["num_local_experts", "num_experts", "n_routed_experts"])?;
        let sparse = experts.map_or(Ok(0), |_| sparse_blocks(config, blocks))?;
        if sparse < blocks {
            layers.count = blocks - sparse;
            layers.mlp(
                ["gate_proj", "up_proj", "gate_up_proj", "down_proj"],
                layers.width()?,
            )?;
        }
        if let Some(experts) = experts.filter(|_| sparse > 0) {
            layers.count = sparse;
            layers.experts(experts)?;
        }
        layers.count = 1;
        layers.ends()?;
        Ok(layers.linears)
    }

    fn add(&mut self, name: &'static str, outputs: u64, inputs: u64, bias: Bias) -> &mut Linear {
        let has_bias = match bias {
            Bias::Never => false,
            Bias::Always => true,
            Bias::If(key) => self.config.flag(key).unwrap_or(false),
            Bias::Unless(key) => self.config.flag(key).unwrap_or(true),
        };
        self.linears.push_mut(Linear {
            name,
            outputs,
            inputs,
            count: self.count,
            has_bias,
            is_stored_by_input: self.family.is_stored_by_input,
            is_in_f32: false,
            routing: None,
        })
    }

    /// One GPU's part of `size`.
    fn share(&self, size: u64, what: &str) -> anyhow::Result<u64> {
        let tp = self.tp;
        ensure!(
            size.is_multiple_of(tp),
            "--tp {tp} does not divide the {size} {what}"
        );
        Ok(size / tp)
    }

    fn width(&self) -> anyhow::Result<u64> {
        let keys = [
            "intermediate_size",
            "ffn_dim",
            "ffn_hidden_size",
            "n_inner",
            "hidden_dim",
        ];
        if self.family.widens_by_four {
            return Ok(self.config.optional(&keys)?.unwrap_or(4 * self.hidden));
        }
        self.config.size(&keys)
    }

    fn attention(&mut self, heads: u64) -> anyhow::Result<()> {
        let Self {
            config,
            family,
            hidden,
            ..
        } = *self;
        let head_size = config.optional(&["head_dim"])?.unwrap_or(hidden / heads);
        let queries = self.share(heads, "attention heads")? * head_size;
        let groups = match config.flag("new_decoder_architecture") {
            Some(true) => config.optional(&["num_kv_heads"])?,
            _ if family.is_multi_query => config.flag("multi_query").unwrap_or(true).then_some(1),
            _ => config.optional(&["num_key_value_heads"])?,
        };
        let groups = groups.unwrap_or(heads);
        // With more GPUs than such heads, each head is held by several.
        let groups = if self.tp.is_multiple_of(groups) {
            1
        } else {
            self.share(groups, "key and value heads")?
        };
        let keys = groups * head_size;
        if family.fuses_qkv {
            self.add("qkv_proj", queries + 2 * keys, hidden, family.qkv_bias);
        } else {
            self.add("q_proj", queries, hidden, family.qkv_bias);
            self.add("k_proj", keys, hidden, family.qkv_bias);
            self.add("v_proj", keys, hidden, family.qkv_bias);
        }
        self.add("o_proj", hidden, queries, family.output_bias);
        Ok(())
    }

    /// DeepSeek's: keys and values, and mostly queries, pass through a narrow layer that every GPU holds whole.
    fn latent_attention(&mut self, heads: u64, rank: u64) -> anyhow::Result<()> {
        let Self {
            config,
            family,
            hidden,
            ..
        } = *self;
        let heads = self.share(heads, "attention heads")?;
        let plain = config.size(&["qk_nope_head_dim"])?;
        let rotary = config.size(&["qk_rope_head_dim"])?;
        let value = config.size(&["v_head_dim"])?;
        let queries = heads * (plain + rotary);
        if let Some(query_rank) = config.optional(&["q_lora_rank"])? {
            self.add("q_a_proj", query_rank, hidden, family.qkv_bias);
            self.add("q_b_proj", queries, query_rank, Bias::Never);
        } else {
            self.add("q_proj", queries, hidden, Bias::Never);
        }
        self.add("kv_a_proj", rank + rotary, hidden, family.qkv_bias);
        self.add("kv_b_proj", heads * (plain + value), rank, Bias::Never);
        self.add("o_proj", hidden, heads * value, family.output_bias);
        Ok(())
    }

    fn mlp(&mut self, [gate, up, both, down]: [&'static str; 4], width: u64) -> anyhow::Result<()> {
        let Self { family, hidden, .. } = *self;
        let width = self.share(width, "units of an MLP")?;
        if family.is_gated && family.fuses_gate {
            self.add(both, 2 * width, hidden, family.mlp_bias);
        } else {
            if family.is_gated {
                self.add(gate, width, hidden, family.mlp_bias);
            }
            self.add(up, width, hidden, family.mlp_bias);
        }
        self.add(down, hidden, width, family.mlp_bias);
        Ok(())
    }

    fn experts(&mut self, experts: u64) -> anyhow::Result<()> {
        let Self {
            config,
            family,
            hidden,
            ..
        } = *self;
        let per_token = config.size(&["num_experts_per_tok"])?;
        let whole = config.size(&["moe_intermediate_size", "intermediate_size"])?;
        let width = self.share(whole, "units of an expert")?;
        self.add("router", experts, hidden, family.router_bias)
            .is_in_f32 = family.routes_in_f32;
        for (name, outputs, inputs) in [
            ("experts.gate_up_proj", 2 * width, hidden),
            ("experts.down_proj", hidden, width),
        ] {
            let linear = self.add(name, outputs, inputs, Bias::Never);
            linear.routing = Some(Routing { experts, per_token });
            linear.is_stored_by_input = family.stores_experts_by_input;
        }
        let shared = [
            "shared.gate_proj",
            "shared.up_proj",
            "shared.gate_up_proj",
            "shared.down_proj",
        ];
        if let Some(count) = config.optional(&["n_shared_experts"])? {
            self.mlp(shared, count * whole)?;
        } else if let Some(width) = config.optional(&["shared_expert_intermediate_size"])? {
            self.mlp(shared, width)?;
            self.add("shared_expert_gate", 1, hidden, Bias::Never);
        }
        Ok(())
    }

    /// The layers before and after the blocks.
    fn ends(&mut self) -> anyhow::Result<()> {
        self.family.is_stored_by_input = false;
        let hidden = self.hidden;
        let embedding = self
            .config
            .optional(&["word_embed_proj_dim"])?
            .unwrap_or(hidden);
        if embedding != hidden {
            self.add("project_in", hidden, embedding, Bias::Never);
            self.add("project_out", embedding, hidden, Bias::Never);
        }
        let Some(bias) = self.family.head else {
            return Ok(());
        };
        let words = self.config.size(&["vocab_size"])?.div_ceil(self.tp);
        self.add("lm_head", words, embedding, bias);
        Ok(())
    }
}

/// How many blocks have experts in place of an MLP.
fn sparse_blocks(config: Config<'_>, blocks: u64) -> anyhow::Result<u64> {
    let first = config.optional(&["first_k_dense_replace"])?.unwrap_or(0);
    let step = config.optional(&["decoder_sparse_step"])?.unwrap_or(1);
    let is_sparse =
        |block: &u64| (first..blocks).contains(block) && (block + 1).is_multiple_of(step);
    let dense = BTreeSet::from_iter(config.numbers("mlp_only_layers").filter(is_sparse));
    Ok(blocks / step - first.min(blocks) / step - dense.len() as u64)
}
