//! The public API, version 1. Its OpenAPI document is made from the same declarations as its routes.

pub(super) mod campaigns;
pub(super) mod comparisons;
pub(super) mod filings;
pub(super) mod findings;
pub(super) mod fleet;
pub(super) mod overview;
pub(super) mod tables;
pub(super) mod triage;

use serde::Serialize;
use utoipa::{
    ToSchema,
    openapi::{
        ComponentsBuilder, Info, OpenApi, OpenApiBuilder,
        security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
    },
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::Routes;

#[derive(Serialize, ToSchema)]
pub(crate) struct Queued {
    jobs: u64,
}

pub(super) fn routes() -> (Routes, OpenApi) {
    let reading = OpenApiRouter::new()
        .routes(routes!(findings::list_findings))
        .routes(routes!(findings::get_finding))
        .routes(routes!(findings::get_evidence))
        .routes(routes!(filings::get_filing))
        .routes(routes!(filings::list_filings))
        .routes(routes!(overview::get_overview))
        .routes(routes!(tables::list_notes))
        .routes(routes!(tables::get_table))
        .routes(routes!(campaigns::list_campaigns))
        .routes(routes!(campaigns::list_statistics))
        .routes(routes!(fleet::list_workers))
        .routes(routes!(fleet::list_jobs))
        .routes(routes!(comparisons::list_comparisons))
        .routes(routes!(comparisons::get_comparison));
    let triaging = OpenApiRouter::new()
        .routes(routes!(findings::retest_finding))
        .routes(routes!(triage::change_findings))
        .routes(routes!(triage::undo_events))
        .routes(routes!(filings::approve_filing));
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
    (Routes { reading, triaging, operating }, document)
}
