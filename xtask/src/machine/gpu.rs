//! Naming a GPU: by its architecture and units, by its product name, or by having one.

use anyhow::{Context, ensure};
use gemmsmith_library::select::Device;
use gemmsmith_target::{Product, name};

#[derive(clap::Args)]
pub struct GpuArgs {
    /// The GPU's architecture, such as gfx942 [default: that of this machine's GPU]
    #[arg(long, value_name = "A")]
    arch: Option<String>,
    /// The GPU's compute units as HIP reports them, which on RDNA is half the advertised number
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    cus: Option<u32>,
    /// The GPU by its name, such as MI300X or "RX 7900 XTX", in place of --arch and --cus
    #[arg(long, value_name = "NAME", value_parser = parse_product, conflicts_with = "arch")]
    gpu: Option<&'static Product>,
    /// The PCI id of a gfx950 [default: 75a0]
    #[arg(long, value_name = "HEX", value_parser = parse_chip_id)]
    chip_id: Option<u16>,
    /// The GPU shares its memory with the CPU, as an MI300A does
    #[arg(long)]
    apu: bool,
}

/// A GPU, as far as selection tells them apart.
pub struct Gpu {
    /// Without features such as `:xnack-`, which do not take part in selection.
    pub target: String,
    pub compute_units: u32,
    chip_id: Option<u16>,
    is_apu: bool,
}

impl GpuArgs {
    /// The architecture that the flags name. This machine's GPU does not count.
    pub fn architecture(&self) -> Option<&str> {
        let named = self.arch.as_deref().map(name::without_features);
        named.or(self.gpu.map(|product| product.architecture))
    }

    /// The units that the flags name.
    pub fn units(&self) -> Option<u32> {
        self.cus.or(self.gpu.map(|product| product.compute_units))
    }

    /// Whether a flag says anything about the GPU.
    pub fn is_given(&self) -> bool {
        self.architecture().is_some() || self.cus.is_some() || self.chip_id.is_some() || self.apu
    }

    /// `device`, but with the units and traits that the flags name.
    pub fn over<'d>(&self, mut device: Device<'d>) -> Device<'d> {
        device.compute_units = self.units().unwrap_or(device.compute_units);
        device.chip_id = self.chip_id.or(device.chip_id);
        device.is_apu |= self.apu || self.gpu.is_some_and(|product| product.is_apu);
        device
    }

    /// HIP is only asked for what the flags leave open.
    pub fn resolve(&self) -> anyhow::Result<Gpu> {
        let (target, compute_units, product) = match (self.gpu, &self.arch, self.cus) {
            (Some(product), _, cus) => {
                let compute_units = cus.unwrap_or(product.compute_units);
                eprintln!(
                    "{} is --arch {} --cus {compute_units}.",
                    product.name, product.architecture
                );
                (
                    product.architecture.to_owned(),
                    compute_units,
                    Some(product),
                )
            }
            (None, Some(arch), Some(cus)) => (arch.clone(), cus, None),
            (None, ..) => self.of_this_machine()?,
        };
        Ok(Gpu {
            target: name::without_features(&target).to_owned(),
            compute_units,
            chip_id: self.chip_id,
            is_apu: self.apu || product.is_some_and(|product| product.is_apu),
        })
    }

    fn of_this_machine(&self) -> anyhow::Result<(String, u32, Option<&'static Product>)> {
        const ADVICE: &str = "give --gpu NAME, or both --arch and --cus";
        let (product, architecture, units) = present().context(ADVICE)?;
        let architecture = name::without_features(&architecture);
        let named = self
            .arch
            .as_deref()
            .map_or(architecture, name::without_features);
        ensure!(
            name::processor(named) == name::processor(architecture),
            "{ADVICE}: this machine's GPU is a {architecture}"
        );
        let units = self.cus.unwrap_or(units);
        eprintln!("Taking this machine's GPU, {product}: --arch {named} --cus {units}.");
        Ok((named.to_owned(), units, Product::named(&product)))
    }
}

impl Gpu {
    pub fn device(&self) -> Device<'_> {
        let mut device = Device::new(name::processor(&self.target), self.compute_units);
        device.chip_id = self.chip_id;
        device.is_apu = self.is_apu;
        device
    }
}

/// The name, architecture and units of HIP's first GPU.
#[cfg(feature = "kernels")]
fn present() -> anyhow::Result<(String, String, u32)> {
    let gpu = gemmsmith_xtask_kernels::AmdGpu::first()?;
    Ok((gpu.name, gpu.architecture, gpu.compute_units))
}

#[cfg(not(feature = "kernels"))]
fn present() -> anyhow::Result<(String, String, u32)> {
    anyhow::bail!("this build of gemmsmith cannot ask HIP for a GPU")
}

fn parse_product(text: &str) -> Result<&'static Product, String> {
    Product::named(text).ok_or_else(|| {
        let names = Vec::from_iter(Product::ALL.iter().map(|each| each.name));
        format!("give --arch and --cus, or one of {}", names.join(", "))
    })
}

fn parse_chip_id(text: &str) -> Result<u16, String> {
    u16::from_str_radix(text.trim_start_matches("0x"), 16)
        .map_err(|_| "expected four hexadecimal digits, such as 75a3".into())
}
