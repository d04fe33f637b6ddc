// The mutual information of a table: its KL divergence from the product of its row sums and column sums.
#pragma once

#include "metrikos/distributions/sparse.hpp"

namespace metrikos::distributions {

/// `options.metric` is ignored. Throws InputError for an option that mutual information does not take.
Plan information_plan(Options options);

/// `inputs.shape` is the table's.
double mutual_information(const ExecutionSpace& space, const Plan& plan, const Operand& table,
                          const Inputs& inputs, Workspace& workspace);

// The steps, for a table that is read a part at a time.

/// Throws InputError unless the shape has two dimensions.
void require_table(const Inputs& inputs);

/// The sums along `inputs.axis`. That of a slice with no weight is NaN.
void sum_along(const ExecutionSpace& space, const Plan& plan, const AnyArray& part, const Inputs& inputs,
               View<double> sums, Workspace& workspace);

/// The table that these sums would have if its two variables were independent. It lives in the workspace.
Source independent_table(const ExecutionSpace& space, Workspace& workspace, std::vector<double> row_sums,
                         std::vector<double> column_sums, const std::string& name);

}  // namespace metrikos::distributions
