#include "model/member.h"

#include "model/engine.h"

bf_status bf_member_new(const bf_options *options, const bf_inputs *inputs, bf_arena *arena,
                        bf_member **member, bf_error *error) {
    BF_TRY(BF_NEW(arena, *member, 1, error));
    bf_member *made = *member;
    *made = (bf_member){.weight = 1, .inputs = inputs, .posterior = bf_posterior_blank()};
    BF_TRY(bf_gp_new(&made->resolved.basis, arena, &made->gp, error));
    BF_TRY(bf_options_copy_definition(options, &made->options, error));
    made->gp->kernel.inputs = inputs;
    bf_member_parse_options(made);
    bf_member_take_likelihood(made, made->spec.likelihood);
    return BF_OK;
}

void bf_member_release(bf_member *member) {
    if (member != NULL) {
        for (size_t k = 0; k < member->node_count; k++) {
            bf_gp_release(member->nodes[k].gp);
        }
        bf_gp_release(member->gp);
        bf_options_free(member->options);
    }
}

void bf_member_parse_options(bf_member *member) {
    member->spec = bf_spec_of(member->options);
    member->engine = bf_engine_of(&member->spec);
    bf_gp_problem *problem = &member->gp->problem;
    problem->solver = member->spec.solver != NULL ? member->spec.solver : bf_dense_solver();
    problem->is_thrifty = member->spec.is_automatic;
    problem->neighbors = member->spec.neighbors;
    problem->inducing = member->spec.inducing;
}

void bf_member_take_likelihood(bf_member *member, bf_likelihood likelihood) {
    member->likelihood = likelihood;
    member->gp->has_stand_ins = !bf_traits_of(&likelihood).is_normal;
    bf_spec_take_likelihood(&member->spec, &likelihood);
    member->spec.noise_kind = member->varies_noise ? BF_NOISE_VARYING : member->spec.noise_kind;
}

double bf_member_typical_noise(const bf_member *member) {
    const bf_gp_problem *problem = &member->gp->problem;
    double precision = 0;
    if (bf_member_is_normal(member)) {
        return member->posterior.noise_sd;
    }
    for (size_t i = 0; i < problem->sites.all.rows; i++) {
        precision += 1 / bf_site_noise(problem, i, 0);
    }
    return sqrt(member->statistics.target.count / precision);
}

bf_status bf_member_build_kernel(bf_member *member, const bf_expr *kernel, const bf_extent *extents,
                                 bf_arena *arena, bf_error *error) {
    return bf_kernel_build(kernel, member->inputs,
                           (bf_kernel_hints){extents, member->options->kernels}, arena,
                           &member->gp->kernel, error);
}

bf_status bf_member_read_kernel(bf_member *member, const char *text, bf_arena *arena,
                                bf_error *error) {
    bf_expr *kernel = NULL;
    BF_TRY(bf_expr_parse(text, "the kernel", arena, &kernel, error));
    BF_TRY(bf_member_build_kernel(member, kernel, NULL, arena, error));
    return bf_kernel_fixed_values(&member->gp->kernel, "it is fitted", arena,
                                  &member->gp->problem.values, error);
}

bf_status bf_member_kernel_text(const bf_member *member, bf_arena *arena, const char **text,
                                bf_error *error) {
    bf_text builder = {.arena = arena};
    bf_kernel_print(&member->gp->kernel, member->gp->problem.values, BF_EXACT_DIGITS, " + ",
                    &builder);
    return bf_text_finish(&builder, text, error);
}

bf_status bf_member_make_nodes(bf_member *member, bf_arena *arena, bf_error *error) {
    bf_matrix values = member->gp->uncertainty.nodes;
    BF_TRY(BF_NEW(arena, member->nodes, values.columns, error));
    for (size_t k = 0; k < values.columns; k++) {
        bf_gp *gp = NULL;
        BF_TRY(bf_gp_new(&member->resolved.basis, arena, &gp, error));
        bf_solver_cache *cache = gp->cache;
        *gp = *member->gp;
        gp->cache = cache;
        bf_problem_use_node(&gp->problem, bf_at(values, 0, k));
        bf_member *node = &member->nodes[member->node_count++];
        *node = *member;
        node->weight = *bf_at(values, BF_NODE_WEIGHT, k);
        node->gp = gp;
        node->node_count = 0;
        node->posterior.noise_sd = gp->problem.noise;
    }
    return BF_OK;
}

bf_status bf_member_check_domain(const bf_member *member, const bf_block *block, bf_error *error) {
    BF_TRY(bf_basis_check_domain(&member->resolved.basis, block, error));
    return bf_kernel_check_domain(&member->gp->kernel, block, error);
}

const bf_member *bf_node_at_place(const bf_member *member, double place) {
    size_t k = 0;
    while (k + 1 < member->node_count && (place -= member->nodes[k].weight) > 0) {
        k++;
    }
    return bf_node_at(member, k);
}
