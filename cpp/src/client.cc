#include "ccsdk/client.h"

#include <algorithm>
#include <utility>

namespace ccsdk {
namespace {

constexpr int kResponseBytes = 66 << 20;
constexpr std::chrono::seconds kLongestCall(300);
constexpr int kRetryBufferBytes = 64 << 20;
constexpr char kRetries[] = R"({"methodConfig": [{
  "name": [{"service": "ccsdk.v1.Calligraphy"}],
  "retryPolicy": {"maxAttempts": 5, "initialBackoff": "0.1s", "maxBackoff": "2s", "backoffMultiplier": 2,
                  "retryableStatusCodes": ["UNAVAILABLE", "RESOURCE_EXHAUSTED", "CANCELLED"]}}]})";

bool IsLoopback(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  return host == "localhost" || host == "127.0.0.1" || host == "[::1]";
}

void Check(const grpc::Status& status) {
  if (!status.ok()) throw Error(status);
}

template <typename Response>
void ReadAll(std::unique_ptr<grpc::ClientReader<Response>> reader, const std::function<void(const Response&)>& take) {
  for (Response response; reader->Read(&response);) take(response);
  Check(reader->Finish());
}

}  // namespace

Client::Client(const std::string& address, Options options) : options_(std::move(options)) {
  const bool local = IsLoopback(address);
  if (!options_.credentials) {
    options_.credentials =
        options_.token.empty() || local ? grpc::InsecureChannelCredentials() : grpc::SslCredentials({});
  }
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kResponseBytes);
  arguments.SetServiceConfigJSON(kRetries);
  arguments.SetInt(GRPC_ARG_PER_RPC_RETRY_BUFFER_SIZE, kRetryBufferBytes);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, !local);
  stub_ = v1::Calligraphy::NewStub(grpc::CreateCustomChannel(address, options_.credentials, arguments));
}

void Client::Prepare(grpc::ClientContext& context, std::chrono::milliseconds at_least) const {
  context.set_deadline(std::chrono::system_clock::now() + std::max(options_.timeout, at_least));
  if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
}

template <typename Request, typename Response>
Response Client::Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                      const Request& request) const {
  grpc::ClientContext context;
  Prepare(context);
  Response response;
  Check(((*stub_).*method)(&context, request, &response));
  return response;
}

v1::Image Client::Generate(const v1::GenerateRequest& request) const { return Call(&Stub::Generate, request); }

v1::RecognizeResponse Client::Recognize(const v1::RecognizeRequest& request) const {
  return Call(&Stub::Recognize, request);
}

v1::ReadPageResponse Client::ReadPage(const v1::ReadPageRequest& request) const {
  return Call(&Stub::ReadPage, request);
}

v1::Image Client::ToPrint(const v1::ToPrintRequest& request) const { return Call(&Stub::ToPrint, request); }

v1::ListStylesResponse Client::ListStyles() const { return Call(&Stub::ListStyles, v1::ListStylesRequest()); }

v1::DescribeResponse Client::Describe() const { return Call(&Stub::Describe, v1::DescribeRequest()); }

void Client::StreamGlyphs(const v1::StreamGlyphsRequest& request,
                          const std::function<void(const v1::Image&)>& on_glyph) const {
  grpc::ClientContext context;
  Prepare(context);
  ReadAll(stub_->StreamGlyphs(&context, request), on_glyph);
}

void Client::Write(const v1::WriteRequest& request, const std::function<void(const v1::FilePart&)>& on_part) const {
  grpc::ClientContext context;
  Prepare(context, kLongestCall);
  ReadAll(stub_->Write(&context, request), on_part);
}

void Client::MakeFont(const v1::FontRequest& request, const std::function<void(const v1::FilePart&)>& on_part) const {
  grpc::ClientContext context;
  Prepare(context, kLongestCall);
  ReadAll(stub_->MakeFont(&context, request), on_part);
}

}  // namespace ccsdk
