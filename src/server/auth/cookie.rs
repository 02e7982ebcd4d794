//! Cookies that the service signs, so that any replica accepts them.

use axum::http::{HeaderMap, header};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::record::{Hash, Span, Time};
use crate::server::service::Service;

pub struct Cookie {
    pub name: &'static str,
    pub seconds: i64,
}

impl Cookie {
    /// The `Set-Cookie` value that holds `content`.
    pub fn set(&self, service: &Service, headers: &HeaderMap, content: &impl Serialize) -> String {
        let until = Time::now() + Span::seconds(self.seconds);
        let claim =
            BASE64.encode(serde_json::to_vec(&(until, content)).expect("a cookie has text keys"));
        let value = format!("{claim}.{}", self.signature(service, &claim));
        self.header(service, headers, &value, self.seconds)
    }

    pub fn clear(&self, service: &Service, headers: &HeaderMap) -> String {
        self.header(service, headers, "", 0)
    }

    /// `None` unless the request has the cookie, as we signed it and in date.
    pub fn read<T: DeserializeOwned>(&self, service: &Service, headers: &HeaderMap) -> Option<T> {
        let lines = headers.get_all(header::COOKIE).iter();
        let mut cookies = lines.flat_map(|line| line.to_str().unwrap_or_default().split(';'));
        cookies.find_map(|cookie| {
            let value = cookie.trim().strip_prefix(self.name)?.strip_prefix('=')?;
            let (claim, given) = value.rsplit_once('.')?;
            // Both signatures are signed once more, so that the time that comparing takes tells nothing.
            let expected = self.signature(service, claim).to_string();
            if self.signature(service, given) != self.signature(service, &expected) {
                return None;
            }
            let (until, content): (Time, T) =
                serde_json::from_slice(&BASE64.decode(claim).ok()?).ok()?;
            (Time::now() < until).then_some(content)
        })
    }

    fn signature(&self, service: &Service, claim: &str) -> Hash {
        service
            .monitor
            .state()
            .keys
            .digest()
            .digest("cookie", &[self.name, claim])
    }

    fn header(&self, service: &Service, headers: &HeaderMap, value: &str, seconds: i64) -> String {
        // Behind a proxy, only the browser and the public address know of TLS.
        let origin = headers.get(header::ORIGIN).and_then(|it| it.to_str().ok());
        let secure = if origin.unwrap_or(&service.site).starts_with("https:") {
            "; Secure"
        } else {
            ""
        };
        format!(
            "{}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}",
            self.name
        )
    }
}
