//! The kernels that the library embeds, and the choice among their variants.

/// One `.cu` file, for each architecture that it is compiled for.
pub(crate) struct Module {
    pub(crate) name: &'static str,
    /// Oldest first.
    pub(crate) variants: &'static [Variant],
}

pub(crate) struct Variant {
    /// The oldest card that it runs on, such as "75". One that ends in "a" runs on no later card.
    pub(crate) architecture: &'static str,
    /// Ends in NUL.
    pub(crate) ptx: &'static str,
    /// A fatbin assembled from the PTX. It is empty except in packages.
    pub(crate) machine_code: &'static Fatbin<[u8]>,
}

/// The driver reads a fatbin's header in place.
#[repr(C, align(8))]
pub(crate) struct Fatbin<Bytes: ?Sized>(pub(crate) Bytes);

/// Embeds `kernels/ptx/NAME.smARCH.ptx`: `static SOLVER: Module = module!("svm_solver", "75", "80");`
macro_rules! module {
    ($name:literal, $($architecture:literal),+) => {
        $crate::runtime::cuda::Module {
            name: $name,
            variants: &[$($crate::runtime::cuda::Variant {
                architecture: $architecture,
                ptx: concat!(
                    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/ptx/", $name, ".sm", $architecture, ".ptx")),
                    "\0"
                ),
                #[cfg(machine_code)]
                machine_code: &$crate::runtime::cuda::Fatbin(*include_bytes!(concat!(
                    env!("KERNWERK_MACHINE_CODE"), "/", $name, ".sm", $architecture, ".fatbin"
                ))),
                #[cfg(not(machine_code))]
                machine_code: &$crate::runtime::cuda::Fatbin([]),
            }),+],
        }
    };
}
pub(crate) use module;

impl Module {
    /// The newest variant that runs on `card`.
    pub(super) fn variant(&self, card: u32) -> Option<&Variant> {
        self.variants.iter().rfind(|variant| variant.runs_on(card))
    }
}

impl Variant {
    fn runs_on(&self, card: u32) -> bool {
        match self.architecture.strip_suffix('a') {
            Some(only) => only.parse() == Ok(card),
            None => self.architecture.parse().is_ok_and(|oldest: u32| oldest <= card),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_card_gets_the_newest_variant_that_it_can_run() {
        static SCREEN: super::Module = module!("cluster_screen", "75", "80", "90a");
        let chosen = [70, 75, 89, 90, 120].map(|card| SCREEN.variant(card).map(|variant| variant.architecture));
        assert_eq!(chosen, [None, Some("75"), Some("80"), Some("90a"), Some("80")]);
    }
}
