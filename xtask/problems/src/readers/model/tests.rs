//! The products of small models, as PyTorch ran them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::ModelArgs;
use crate::{Workload, type_name};

/// A line for each model: its configuration, and its `mm` and `addmm` calls for 1 and for 7 tokens.
const RECORDED: &str = include_str!("recorded.jsonl");

/// The calls of each M, N, K, transpose, type and bias.
type Calls = BTreeMap<(usize, usize, usize, String, String, bool), u64>;

fn calls(config: &str) -> Calls {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("config.json"), config).unwrap();
    let args = ModelArgs {
        tokens: [1, 7].map(|tokens| tokens.try_into().unwrap()).into(),
        dtype: Some("bfloat16".into()),
        ..ModelArgs::default()
    };
    let problems = Workload::read(&[folder.path()], &args).unwrap().problems;
    let each = problems.iter().map(|each| {
        let it = &each.call.problem;
        let transpose = if it.trans_a { "T" } else { "N" }.into();
        let input = type_name(it.a.data_type).into();
        (
            (it.m, it.n, it.k, transpose, input, it.bias.is_some()),
            each.calls,
        )
    });
    each.collect()
}

#[test]
fn every_known_type_gives_the_calls_that_pytorch_made() {
    let mut untried = Vec::from_iter(super::families::names());
    for line in RECORDED.lines() {
        let (config, ran): (Value, Vec<_>) = serde_json::from_str(line).unwrap();
        assert_eq!(
            calls(&config.to_string()),
            Calls::from_iter(ran),
            "{config}"
        );
        untried.retain(|&name| config["model_type"] != name);
    }
    assert_eq!(untried, [""; 0]);
}

#[test]
fn a_nested_model_has_the_defaults_that_it_leaves_out() {
    let mut text =
        json!({"model_type": "gemma3_text", "hidden_size": 2560, "num_hidden_layers": 34});
    let sparse = format!(r#"{{"model_type": "gemma3", "limit": Infinity, "text_config": {text}}}"#);
    for (key, value) in [
        ("intermediate_size", 9216),
        ("num_attention_heads", 8),
        ("num_key_value_heads", 4),
        ("head_dim", 256),
        ("vocab_size", 262_208),
    ] {
        text[key] = value.into();
    }
    assert_eq!(calls(&sparse), calls(&text.to_string()));
}

#[test]
fn an_unknown_type_whose_layers_are_not_llamas_is_refused() {
    let sizes = json!({"hidden_size": 64, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 9});
    for (name, key, is_read) in [
        ("llama4_text", "rope_theta", false),
        ("hybrid", "mamba_d_state", false),
        ("alike", "rope_theta", true),
    ] {
        let mut config = sizes.clone();
        (config["model_type"], config[key]) = (name.into(), 16.into());
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(
            &file,
            json!({"model_type": "any", "text_config": config}).to_string(),
        )
        .unwrap();
        let read = Workload::read(&[file.path()], &ModelArgs::default());
        assert_eq!(read.is_ok(), is_read, "{name}");
    }
}
