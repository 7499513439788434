//! The one flag that lets secrets and results cross a network unprotected.

#[derive(clap::Args, Clone, Copy)]
pub struct Trust {
    /// Beyond loopback, allow tokens without TLS, and a broker with neither credentials nor TLS
    #[arg(long, global = true, env = "NQUEENS_TRUSTED_NETWORK")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    trusted_network: bool,
}

impl Trust {
    /// Fails with the `danger` and its `remedy`, unless the user trusts the network.
    pub fn allow(self, danger: &str, remedy: &str) -> Result<(), String> {
        match self.trusted_network {
            true => Ok(()),
            false => Err(format!(
                "{danger}. {remedy}, or give --trusted-network if you trust all who are on it"
            )),
        }
    }
}
