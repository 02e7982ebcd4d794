//! The web interface.

mod guards;
mod in_a_browser;
mod misleading;
mod pages;
mod typing;
mod work;
