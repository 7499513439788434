//! The names by which a client reaches its own machine, and nothing else.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// The addresses of `host`, if they are sure to be on loopback. No name is looked up.
pub fn addresses(host: &str) -> Vec<IpAddr> {
    if host.eq_ignore_ascii_case("localhost") {
        return vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
    }
    let address = host.trim_matches(['[', ']']).parse().map(|it: IpAddr| it.to_canonical());
    address.into_iter().filter(IpAddr::is_loopback).collect()
}

pub fn is_loopback(host: &str) -> bool {
    !addresses(host).is_empty()
}
