#include "metrikos/core/log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace metrikos {

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool is_c1 = byte == 0xc2 && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80;  // U+0080 to U+009F
    if (is_c1) ++i;
    if (is_c1 || byte == 0x7f || (byte < ' ' && byte != '\n' && byte != '\t')) {
      shown += "\uFFFD";
    } else {
      shown += byte == '\t' ? ' ' : text[i];
    }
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
