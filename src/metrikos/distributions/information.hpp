// The mutual information of a table: its KL divergence from the product of its row sums and column sums.
#pragma once

#include "metrikos/distributions/compute.hpp"

namespace metrikos::distributions {

/// `options.metric` is ignored. Throws InputError for an option that mutual information does not take.
Plan information_plan(Options options);

/// `inputs.shape` is the table's.
double mutual_information(const Backend& backend, const Plan& plan, const Operand& table, const Inputs& inputs);

// The steps, for a table that is shared by ranks or read a part at a time.

/// Throws InputError unless the shape has two dimensions.
void require_table(const Inputs& inputs);

/// The sums of a part of the table along `inputs.axis`.
std::vector<double> marginal_of(const Backend& backend, const Plan& plan, const AnyArray& part,
                                const Inputs& inputs);

/// The outer product of the marginals, whose arrays live in the workspace. Messages call the table `name`.
ProductOfMarginals product_of(const Backend& backend, std::vector<double> row_sums,
                              std::vector<double> column_sums, const std::string& name);

}  // namespace metrikos::distributions
