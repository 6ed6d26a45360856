// A client for `ccsdk serve`. The messages are described in proto/ccsdk/v1/calligraphy.proto.
#pragma once

#include <grpcpp/grpcpp.h>

#include <chrono>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "ccsdk/v1/calligraphy.grpc.pb.h"

namespace ccsdk {

// Thrown by a failed call. `what()` names the cause.
class Error : public std::runtime_error {
 public:
  explicit Error(const grpc::Status& status) : std::runtime_error(status.error_message()), code(status.error_code()) {}
  const grpc::StatusCode code;
};

struct Options {
  // A bearer token.
  std::string token;
  // By default TLS if a token would otherwise leave this machine in the clear, and none if not.
  std::shared_ptr<grpc::ChannelCredentials> credentials;
  // For each call, with its retries.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
};

// Safe to share between threads. A call is retried while the server is full or unavailable.
class Client {
 public:
  explicit Client(const std::string& address, Options options = {});

  v1::Image Generate(const v1::GenerateRequest& request) const;
  void StreamGlyphs(const v1::StreamGlyphsRequest& request, const std::function<void(const v1::Image&)>& on_glyph) const;
  // These get the server's own time limit, if that is longer than `timeout`.
  void Write(const v1::WriteRequest& request, const std::function<void(const v1::FilePart&)>& on_part) const;
  void MakeFont(const v1::FontRequest& request, const std::function<void(const v1::FilePart&)>& on_part) const;
  v1::RecognizeResponse Recognize(const v1::RecognizeRequest& request) const;
  v1::ReadPageResponse ReadPage(const v1::ReadPageRequest& request) const;
  v1::Image ToPrint(const v1::ToPrintRequest& request) const;
  v1::ListStylesResponse ListStyles() const;
  v1::DescribeResponse Describe() const;

 private:
  using Stub = v1::Calligraphy::Stub;

  void Prepare(grpc::ClientContext& context, std::chrono::milliseconds at_least = {}) const;

  template <typename Request, typename Response>
  Response Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                const Request& request) const;

  Options options_;
  std::unique_ptr<Stub> stub_;
};

}  // namespace ccsdk
