/*
 * Random plans hold threads at a few sites each (as in DataCollider: Erickson and others, 2010).
 * When one fails, its stalls become recipes, together and alone, and each recipe is screened by a
 * few runs. From those that fail, more are derived:
 *
 *     simpler or safer   the whole line, the first hit, a longer hold, one stall less
 *     nearby             the sites that the thread passes next, to find where the window ends
 *     varied at random   for as long as the best one still lets runs pass
 *
 * The best is then confirmed by fresh runs. Random plans go on throughout, as there may be more
 * than one race.
 */
#include "stress/search/search.h"

#include "stress/sites/source_lines.h"

enum {
    MAX_LEADS = 16,
    MAX_OPEN = 200,
    MAX_VARIATIONS = 300,
    MAX_BORROWED = 100,
    LONGEST_HOLD = 200000,
    LONGEST_HOLDS = 500000, /* of one stall, in all */
};

static const double sure_enough = 0.96;
/* What a recipe may fall short of the best, for the sake of naming the first suspect. */
static const double naming_margin = 0.03;

static void free_recipe(void *data) {
    g_free(((recipe *)data)->signature);
    g_free(data);
}

search *search_new(void) {
    search *self = g_new(search, 1);
    *self = (search){spots_new(),
                     .recipes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_recipe),
                     .open = g_ptr_array_new(), .failing = g_ptr_array_new(),
                     .leads = g_array_new(FALSE, FALSE, sizeof(probe))};
    return self;
}

void search_free(search *self) {
    spots_free(self->spots);
    g_hash_table_unref(self->recipes);
    g_ptr_array_unref(self->open);
    g_ptr_array_unref(self->failing);
    g_array_unref(self->leads);
    g_free(self);
}

bool search_has_spots(const search *self) {
    return spots_site_count(self->spots) || self->spots->calls->len;
}

/* Returns the recipe, which may be an old one; or NULL if there is no room for it. */
static recipe *propose(search *self, const probe *planned, bool is_whole_line) {
    recipe wanted = {*planned, .is_whole_line = is_whole_line};
    stall_plan plan = recipe_plan(&wanted);
    GString *key = g_string_new(NULL);
    for (unsigned i = 0; i < plan.count; i++) {
        g_autofree char *text = stall_format(&plan.stalls[i]);
        g_string_append_printf(key, "%s %u ", text, planned->cpus);
    }
    recipe *found = g_hash_table_lookup(self->recipes, key->str);
    if (!found && plan.count && self->open->len < MAX_OPEN) {
        found = g_memdup2(&wanted, sizeof wanted);
        found->probe.recipe = found;
        g_hash_table_insert(self->recipes, g_strdup(key->str), found);
        g_ptr_array_add(self->open, found);
    }
    g_string_free(key, TRUE);
    return found;
}

/* It gets the whole screening, however badly it starts. */
static void insist_on(search *self, recipe *wanted) {
    if (wanted && wanted->all.runs < SCREENING_RUNS && !g_ptr_array_find(self->open, wanted, NULL))
        g_ptr_array_add(self->open, wanted);
}

static void propose_alone(search *self, spot *at, const stall *model, unsigned cpus) {
    if (at)
        propose(self, &(probe){{1, {spot_stall_like(at, model)}}, {at}, .cpus = cpus}, false);
}

static void drop_stall(probe *changed, unsigned index) {
    unsigned last = --changed->plan.count;
    changed->plan.stalls[index] = changed->plan.stalls[last];
    changed->spots[index] = changed->spots[last];
    changed->plan.stalls[0].is_alone &= last > 1;
}

static void propose_simpler(search *self, const recipe *from) {
    const probe *model = &from->probe;
    for (unsigned i = 0; i < model->plan.count; i++) {
        probe fewer = *model, once = *model, first = *model, longer = *model;
        drop_stall(&fewer, i);
        recipe *rest = propose(self, &fewer, false);
        if (model->plan.count > 2)
            continue;
        insist_on(self, rest);
        once.plan.stalls[i].times = once.plan.stalls[i].every = 1;
        propose(self, &once, from->is_whole_line);
        first.plan.stalls[i].skip = first.plan.stalls[i].from_micros = 0;
        propose(self, &first, from->is_whole_line);
        longer.plan.stalls[i].hold_micros = MAX(model->plan.stalls[i].hold_micros, 10000);
        if (longer.plan.stalls[i].times * (uint64_t)10000 <= LONGEST_HOLDS)
            propose(self, &longer, from->is_whole_line);
    }
    if (model->plan.count == 1)
        propose(self, model, true);
}

/* A recipe that lets runs pass most often holds too briefly, or too few times. */
static void propose_stronger(search *self, const recipe *from) {
    for (unsigned i = 0; i < from->probe.plan.count && from->probe.plan.count <= 2; i++) {
        probe longer = from->probe, oftener = from->probe;
        const stall *model = &from->probe.plan.stalls[i];
        longer.plan.stalls[i].hold_micros *= 3;
        oftener.plan.stalls[i].times *= 3;
        oftener.plan.stalls[i].skip -= MIN(model->skip, model->times * model->every);
        if (3 * (uint64_t)model->hold_micros * model->times > LONGEST_HOLDS)
            continue;
        if (longer.plan.stalls[i].hold_micros <= LONGEST_HOLD)
            propose(self, &longer, from->is_whole_line);
        if (from->probe.spots[i]->most_hits > 1 || !from->probe.spots[i]->is_counted)
            propose(self, &oftener, from->is_whole_line);
    }
}

static void propose_nearby(search *self, const recipe *from) {
    static const int distances[] = {1, 2, 3, 4, 8, 16, 32, 64, -1, -2};
    const probe *model = &from->probe;
    for (size_t i = 0;
         model->plan.count == 1 && model->spots[0]->place && i < G_N_ELEMENTS(distances); i++)
        propose_alone(self, spots_neighbour(self->spots, model->spots[0], distances[i]),
                      &model->plan.stalls[0], model->cpus);
}

static void vary_stall(search *self, const spot *at, stall *changed) {
    uint32_t span = changed->times * changed->every;
    switch (spots_draw(self->spots, 10)) {
    case 0:
    case 1:
        changed->hold_micros *= 2 << spots_draw(self->spots, 3);
        break;
    case 2:
        changed->hold_micros = MAX(changed->hold_micros / 2, 50);
        break;
    case 3: /* more hits, on both sides */
        changed->skip -= MIN(changed->skip, span);
        changed->times *= 4;
        break;
    case 4: /* fewer: one half or the other */
        changed->times = (changed->times + 1) / 2;
        changed->skip += spots_draw(self->spots, 2) * changed->times * changed->every;
        break;
    case 5:
        changed->skip += 1 + spots_draw(self->spots, changed->skip / 8 + 2);
        break;
    case 6: {
        uint32_t less = 1 + spots_draw(self->spots, changed->skip / 8 + 2);
        changed->skip -= MIN(changed->skip, less);
        break;
    }
    case 7:
        changed->every = 1 + spots_draw(self->spots, changed->every + 2);
        changed->times *= 2;
        break;
    default:
        *changed = spots_random_stall(self->spots, at);
    }
    changed->hold_micros = MIN(changed->hold_micros, LONGEST_HOLD);
    changed->times = MIN(changed->times, LONGEST_HOLDS / changed->hold_micros);
    changed->every = changed->times > 1 ? changed->every : 1;
}

static void propose_variation(search *self, const probe *model) {
    probe varied = *model;
    unsigned index = spots_draw(self->spots, model->plan.count), kind = spots_draw(self->spots, 8);
    spot *at = model->spots[index];
    spot *nearby =
        at->place ? spots_neighbour(self->spots, at, (int)spots_draw(self->spots, 7) - 2) : NULL;
    if (model->plan.count > 1 && kind < (model->plan.count > 2 ? 5U : 2U)) {
        drop_stall(&varied, index);
        if (varied.plan.count == 1)
            vary_stall(self, varied.spots[0], &varied.plan.stalls[0]);
    } else if (kind == 0) {
        spots_add_random_stall(self->spots, &varied);
    } else if (kind == 1 && nearby) {
        varied.spots[index] = nearby;
        varied.plan.stalls[index] = spot_stall_like(nearby, &model->plan.stalls[index]);
    } else {
        vary_stall(self, at, &varied.plan.stalls[index]);
    }
    self->variations++;
    propose(self, &varied, false);
}

/* Where runs also fail without stalls, a recipe has to beat that, and by more than luck among so
 * many would give. */
static bool beats_control(const search *self, const recipe *tried) {
    return !self->control.failures || rate_chance_of_lead(tried->all, self->control) < 1e-3;
}

static recipe *best_among(const GPtrArray *recipes, const GArray *suspects) {
    recipe *best = NULL;
    for (guint i = 0; i < recipes->len; i++) {
        if (!best || recipe_value(recipes->pdata[i]) > recipe_value(best))
            best = recipes->pdata[i];
    }
    const recipe *top = suspects->len ? g_array_index(suspects, suspect, 0).best : NULL;
    return top && recipe_value(top) + naming_margin >= recipe_value(best) ? top->probe.recipe
                                                                          : best;
}

static const probe *choose_model(search *self, const recipe *leader, const GArray *suspects) {
    if (!leader || (recipe_value(leader) < 0.5 && self->leads->len && !spots_draw(self->spots, 3)))
        return &g_array_index(self->leads, probe, spots_draw(self->spots, self->leads->len));
    if (spots_draw(self->spots, 2) || !suspects->len)
        return &leader->probe;
    return &g_array_index(suspects, suspect, spots_draw(self->spots, MIN(suspects->len, 4)))
                .best->probe;
}

/* When all recipes have been screened: makes more, or returns the one to repeat. */
static recipe *advance(search *self, bool is_nearly_over) {
    g_autoptr(GArray) suspects = recipes_rank(self->failing);
    recipe *leader = best_among(self->failing, suspects);
    if (is_nearly_over || (!leader && !self->leads->len))
        return leader;
    double value = leader ? recipe_value(leader) : 0;
    if (leader && leader->all.failures < leader->all.runs)
        propose_stronger(self, leader);
    if (leader && value >= 0.5) {
        propose_simpler(self, leader);
        for (guint i = 0; !self->open->len && i < MIN(suspects->len, 3); i++) {
            if (g_array_index(suspects, suspect, i).is_strong)
                propose_nearby(self, g_array_index(suspects, suspect, i).best);
        }
    }
    if (self->open->len)
        return NULL;
    if (leader && leader->all.failures > 1 && leader->started < SCREENING_RUNS + CONFIRMING_RUNS &&
        (value >= 0.8 || spots_draw(self->spots, 2)))
        return leader;
    if (leader && leader->confirming.runs >= CONFIRMING_RUNS && value > self->best_value + 0.05) {
        self->best_value = value;
        self->variations = 0;
    }
    bool is_sure = leader &&
                   (double)leader->all.failures >= sure_enough * (double)leader->all.runs &&
                   leader->all.runs >= CONFIRMING_RUNS;
    /* A system call names no line, so the sites must have had their chance. */
    bool may_have_line = leader && !leader->probe.spots[0]->place &&
                         self->explored.runs < 10 * self->spots->own->len;
    self->is_settled = leader && beats_control(self, leader) && !may_have_line &&
                       (is_sure || (value >= 0.5 && self->variations >= MAX_VARIATIONS));
    if (is_sure || self->is_settled)
        return may_have_line ? NULL : leader;
    for (int tries = 0; tries < 10 && !self->open->len; tries++)
        propose_variation(self, choose_model(self, leader, suspects));
    return NULL;
}

static double promise(const recipe *open) {
    const failure_rate *explored = &open->probe.spots[0]->explored;
    return ((double)open->all.failures + 0.5) / (open->started + 1) +
           (double)explored->failures / (double)(explored->runs + 2) / 4;
}

static recipe *most_promising(search *self) {
    recipe *best = NULL;
    for (guint i = 0; i < self->open->len; i++) {
        if (!best || promise(self->open->pdata[i]) > promise(best))
            best = self->open->pdata[i];
    }
    return best;
}

void search_plan_randomly(search *self, unsigned cpus, probe *planned) {
    spots_plan_randomly(self->spots, planned);
    planned->cpus = cpus;
}

void search_next(search *self, unsigned cpus, bool is_nearly_over, probe *planned) {
    bool is_on_a_trail = self->open->len > 1 || (self->failing->len && !self->is_settled);
    bool explores = !is_nearly_over && spots_draw(self->spots, 10) < (is_on_a_trail ? 2U : 6U);
    recipe *next = NULL;
    if (!explores && (is_nearly_over || !self->open->len))
        next = advance(self, is_nearly_over);
    if (!explores && !next)
        next = most_promising(self);
    if (!next) {
        search_plan_randomly(self, cpus, planned);
        return;
    }
    next->started++;
    *planned = next->probe;
    planned->plan = recipe_plan(next);
}

static void learn_of_recipe(search *self, recipe *tried, const run_result *result) {
    bool has_failed = result->outcome != RUN_PASSED;
    if (tried->all.runs >= SCREENING_RUNS)
        rate_count(&tried->confirming, has_failed);
    rate_count(&tried->all, has_failed);
    if (has_failed) {
        if (!tried->signature)
            g_ptr_array_add(self->failing, tried);
        g_free(tried->signature);
        tried->signature = g_strdup(result->signature);
    }
    if (tried->all.runs >= MIN(SCREENING_RUNS, 2 * tried->all.failures + 2))
        g_ptr_array_remove(self->open, tried);
}

static bool is_explained(const search *self, const probe *failed) {
    for (guint i = 0; i < self->failing->len; i++) {
        const recipe *each = self->failing->pdata[i];
        for (unsigned j = 0; j < failed->plan.count; j++) {
            if (each->probe.plan.count == 1 && each->probe.spots[0] == failed->spots[j] &&
                recipe_value(each) >= 0.5)
                return true;
        }
    }
    return false;
}

void search_learn(search *self, const probe *planned, const trial *attempt) {
    spots_learn_hits(planned, attempt);
    if (planned->recipe) {
        learn_of_recipe(self, planned->recipe, &attempt->result);
        return;
    }
    bool has_failed = attempt->result.outcome != RUN_PASSED;
    rate_count(&self->explored, has_failed);
    probe lead = *planned;
    for (unsigned i = planned->plan.count; i-- > 0;) {
        if (attempt->effects[i].holds)
            rate_count(&planned->spots[i]->explored, has_failed);
        else
            drop_stall(&lead, i);
    }
    if (!has_failed || !lead.plan.count || is_explained(self, &lead) ||
        self->open->len > MAX_STALLS)
        return;
    if (self->leads->len == MAX_LEADS)
        g_array_remove_index(self->leads, 0);
    g_array_append_val(self->leads, lead);
    for (unsigned i = 0; i < lead.plan.count; i++)
        propose_alone(self, lead.spots[i], &lead.plan.stalls[i], lead.cpus);
    propose(self, &lead, false);
}

static bool is_akin(const spot *one, const spot *other, bool by_function) {
    if (!one->place || !other->place)
        return false;
    if (by_function)
        return one->place->function && one->place->function == other->place->function;
    g_autofree char *name = one->place->file ? g_path_get_basename(one->place->file) : NULL;
    return name && source_ends_with(other->place->file, name);
}

void search_borrow(search *self, const recipe *model) {
    for (unsigned i = 0; i < model->probe.plan.count; i++) {
        unsigned found = 0;
        for (int by_function = 1; by_function >= 0 && !found; by_function--) {
            for (guint j = 0; j < self->spots->own->len && found < MAX_BORROWED; j++) {
                spot *at = self->spots->own->pdata[j];
                if (!is_akin(model->probe.spots[i], at, by_function))
                    continue;
                propose_alone(self, at, &model->probe.plan.stalls[i], model->probe.cpus);
                found++;
            }
        }
    }
}

static GPtrArray *proven_recipes(const search *self, const char *signature) {
    GPtrArray *proven = g_ptr_array_new();
    for (guint i = 0; i < self->failing->len; i++) {
        recipe *each = self->failing->pdata[i];
        if (each->all.failures > 1 && beats_control(self, each) &&
            (!signature || g_str_equal(signature, each->signature)))
            g_ptr_array_add(proven, each);
    }
    return proven;
}

static int compare_associations(const void *a, const void *b) {
    double lead = rate_at_least(((const suspect *)a)->at->explored, 0.2) -
                  rate_at_least(((const suspect *)b)->at->explored, 0.2);
    return (lead < 0) - (lead > 0);
}

GArray *search_suspects(const search *self) {
    g_autoptr(GPtrArray) proven = proven_recipes(self, NULL);
    GArray *suspects = recipes_rank(proven);
    if (suspects->len || self->control.failures)
        return suspects;
    for (guint i = 0; i < self->spots->all->len; i++) {
        const spot *each = self->spots->all->pdata[i];
        if (each->explored.failures)
            g_array_append_vals(suspects, &(suspect){.at = each}, 1);
    }
    g_array_sort(suspects, compare_associations);
    return suspects;
}

const recipe *search_best(const search *self, const char *signature) {
    g_autoptr(GPtrArray) proven = proven_recipes(self, signature);
    g_autoptr(GArray) suspects = recipes_rank(proven);
    const recipe *best = best_among(proven, suspects);
    /* The search may have been cut short while an upstart was in the lead. */
    for (guint i = 0; best && best->confirming.runs < CONFIRMING_RUNS && i < proven->len; i++) {
        const recipe *each = proven->pdata[i];
        if (rate_at_least(each->all, 0.05) > rate_at_least(best->all, 0.05) + 0.02)
            best = each;
    }
    return best;
}
