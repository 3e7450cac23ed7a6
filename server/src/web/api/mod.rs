//! The public API, version 1. Its OpenAPI document is made from the same declarations as its routes.

mod campaigns;
mod comparisons;
pub(super) mod findings;
mod fleet;
mod tables;

use axum::Router;
use serde::Serialize;
use utoipa::{
    ToSchema,
    openapi::{
        ComponentsBuilder, Info, OpenApi, OpenApiBuilder,
        security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
    },
};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::App;

/// By the role that they need.
pub(super) struct Routes {
    pub(super) reading: Router<App>,
    pub(super) triaging: Router<App>,
    pub(super) operating: Router<App>,
    pub(super) document: OpenApi,
}

#[derive(Serialize, ToSchema)]
struct Queued {
    jobs: u64,
}

pub(super) fn routes() -> Routes {
    let reading = OpenApiRouter::new()
        .routes(routes!(findings::list_findings))
        .routes(routes!(findings::get_finding))
        .routes(routes!(tables::get_table))
        .routes(routes!(campaigns::list_campaigns))
        .routes(routes!(campaigns::list_statistics))
        .routes(routes!(fleet::list_workers))
        .routes(routes!(fleet::list_jobs))
        .routes(routes!(comparisons::list_comparisons))
        .routes(routes!(comparisons::get_comparison));
    let triaging = OpenApiRouter::new().routes(routes!(findings::retest_finding));
    let operating = OpenApiRouter::new()
        .routes(routes!(campaigns::create_campaign))
        .routes(routes!(campaigns::change_campaign))
        .routes(routes!(fleet::retry_job))
        .routes(routes!(tables::measure_table))
        .routes(routes!(comparisons::start_comparison));

    let bearer = ComponentsBuilder::new()
        .security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let mut document = OpenApiBuilder::new()
        .info(Info::new("Canonball", "1"))
        .components(Some(bearer.build()))
        .security(Some([SecurityRequirement::new("token", [""; 0])]))
        .build();
    let [reading, triaging, operating] = [reading, triaging, operating].map(|routes| {
        let (router, part) = routes.split_for_parts();
        document.merge(part);
        router
    });
    Routes { reading, triaging, operating, document }
}
