#include "metrikos/core/log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace metrikos {

std::string printable(std::string_view text) {
  // The UTF-8 of C1 controls; of line separators and of the marks that reorder text; and of two that XML bars.
  constexpr std::pair<std::string_view, std::string_view> barred[] = {{"\xc2\x80", "\xc2\x9f"},
                                                                      {"\xe2\x80\xa8", "\xe2\x80\xae"},
                                                                      {"\xe2\x81\xa6", "\xe2\x81\xa9"},
                                                                      {"\xef\xbf\xbe", "\xef\xbf\xbf"}};
  std::string shown;
  for (std::size_t i = 0; i < text.size();) {
    const auto byte = static_cast<unsigned char>(text[i]);
    std::size_t replaced = byte == 0x7f || (byte < ' ' && byte != '\n' && byte != '\t') ? 1 : 0;
    for (const auto& [first, last] : barred) {
      if (const std::string_view next = text.substr(i, first.size());
          byte > 0x7f && first <= next && next <= last)
        replaced = next.size();
    }
    replaced > 0 ? shown += "\uFFFD" : shown += byte == '\t' ? ' ' : text[i];
    i += replaced > 0 ? replaced : 1;
  }
  return shown;
}

void write_log(std::string_view text) {
  struct sigaction ignore = {}, before = {};
  ignore.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &ignore, &before);  // the log's reader may have gone
  std::fwrite(text.data(), 1, text.size(), stderr);
  sigaction(SIGPIPE, &before, nullptr);
}

void log_line(const std::string& message) { write_log("metrikos: " + printable(message) + "\n"); }

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace metrikos
