//! Whom an HTTP client trusts.

use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

/// `None` if the text holds no certificate.
pub fn certificates(pem: &[u8]) -> Option<RootCerts> {
    let certificate =
        |item| if let Ok(PemItem::Certificate(found)) = item { Some(found) } else { None };
    let all: Vec<_> = parse_pem(pem).filter_map(certificate).collect();
    (!all.is_empty()).then(|| RootCerts::new_with_certs(&all))
}

pub fn tls_trusting(roots: RootCerts) -> TlsConfig {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds quickly")]
    let ring = rustls::crypto::ring::default_provider().into();
    TlsConfig::builder().unversioned_rustls_crypto_provider(ring).root_certs(roots).build()
}
