#include "metrikos/bench/peer_process.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include "metrikos/core/isa.hpp"
#include "metrikos/core/runtime.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/json.hpp"
#include "metrikos/os/python.hpp"

namespace metrikos::bench {

using io::Json;

namespace {

Json answer_of(const std::string& line) {
  Json answer = Json::parse(line);
  if (answer.contains("failure")) throw InputError(answer["failure"].get<std::string>());
  return answer;
}

}  // namespace

PeerProcess::~PeerProcess() {
  if (channel_ != nullptr) std::fclose(channel_);  // Python ends when its input does
}

void PeerProcess::start() {
  os::Command command = os::python_command("metrikos.peers");
  command.insert(command.end(), {std::to_string(runtime_info().threads), chosen_isa(), runtime_info().backend});
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw InputError("cannot start Python");
  channel_ = fdopen(ends[0], "r");
  os::ProcessOptions options;
  options.input_descriptor = ends[1];
  options.cpus = distributed::placement().cpus;  // all of the rank's, though this thread may be bound to one
  try {
    process_ = std::make_unique<os::Process>(command, options);
  } catch (const InputError&) {  // ask() finds the channel closed, and says what to do
  }
  close(ends[1]);
}

std::string PeerProcess::ask(const std::string& request, const std::vector<PeerInputs::Array>& arrays) {
  if (channel_ == nullptr) start();
  const auto put = [this](const void* data, std::size_t bytes) {
    for (ssize_t done = 0, sent = 0; sent >= 0 && static_cast<std::size_t>(done) < bytes; done += sent) {
      sent = send(fileno(channel_), static_cast<const char*>(data) + done, bytes - done, MSG_NOSIGNAL);
    }
  };
  put((request + "\n").data(), request.size() + 1);
  for (const PeerInputs::Array& array : arrays) put(array.data, array.bytes);
  std::string line;
  for (int c = 0; (c = std::fgetc(channel_)) != '\n'; line += static_cast<char>(c)) {
    if (c == EOF)
      throw InputError("Python with NumPy did not start, or stopped; METRIKOS_PYTHON chooses another");
  }
  return line;
}

Case PeerProcess::prepare(const std::string& suite, const Group& group, const Peer& peer,
                          const PeerInputs& inputs) {
  if (world().size() > 1) return absent_case(peer.variant, peer.implementation, "runs on one rank only");
  try {
    if (!loaded_) {
      Json load = {{"do", "load"},
                   {"arrays", Json::array()},
                   {"strings", Json::array()},
                   {"parameters", inputs.parameters}};
      for (const auto& array : inputs.arrays)
        load["arrays"].push_back({{"dtype", array.dtype}, {"shape", array.shape}});
      for (const auto* list : inputs.strings) load["strings"].push_back(*list);
      answer_of(ask(io::dump(load), inputs.arrays));
      loaded_ = true;
    }
    const Json ready = answer_of(ask(io::dump({{"do", "prepare"},
                                               {"suite", suite},
                                               {"variant", peer.variant},
                                               {"metric", group.metric},
                                               {"precision", name(group.precision)}})));
    const auto request = [this, variant = peer.variant](const char* what) {
      return answer_of(ask(io::dump({{"do", what}, {"variant", variant}})));
    };
    const auto value = [request] {
      Values values;
      const Json answer = request("value");
      for (const Json& text : answer["value"])
        values.push_back(std::strtod(text.get<std::string>().c_str(), nullptr));
      return values;
    };
    const auto run = [request](Phases& phases) {
      const Json answer = request("time");
      phases.own_clock = answer["seconds"].get<double>();
      phases.own_cpu_seconds += answer["cpu_seconds"].get<double>();
      phases.own_cpus = answer["cpus"];
    };
    Case timed{
        peer.variant, peer.implementation + ready["version"].get<std::string>(), run, value, peer.tolerance,
        peer.role};
    timed.poison = [request] { request("poison"); };
    return timed;
  } catch (const InputError& error) {
    return absent_case(peer.variant, peer.implementation, error.what());
  }
}

void PeerProcess::forget() {
  if (!std::exchange(loaded_, false)) return;
  try {
    ask(io::dump({{"do", "forget"}}));
  } catch (const InputError&) {  // a process that has stopped holds nothing
  }
}

}  // namespace metrikos::bench
