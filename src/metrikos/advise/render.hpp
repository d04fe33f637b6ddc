// Advice for a terminal, a program and a browser.
#pragma once

#include "metrikos/advise/advice.hpp"

namespace metrikos::advise {

std::string as_text(const std::vector<Advice>& all);
std::string as_json(const std::vector<Advice>& all);
/// A self-contained page, with the source annotated.
std::string as_html(const std::vector<Advice>& all);

}  // namespace metrikos::advise
