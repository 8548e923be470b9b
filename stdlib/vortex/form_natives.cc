// Forms as scripts read them: `Request.formParam`, `file` and `files`.

#include "runtime/object/heap.h"
#include "stdlib/Err/result.h"
#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/natives.h"
#include "stdlib/vortex/script_types.h"
#include "stdlib/vortex/url.h"

namespace fw::stdlib::http {
namespace {

struct Upload : Instance<"vortex::Upload"> {
  Traced<Str> field;
  Traced<Str> file_name;
  Traced<Str> content_type;
  Traced<Str> path;
  int64_t size;
  Traced<FormHandle*> form;  // Collecting that would delete the file.
};

// Null unless the body is a multipart form. One that came in `body` is read when first asked for.
Form* FormOf(Context& cx, Request& request) {
  if (request.form != nullptr) return &**request.form;
  const std::string type = FindHeader(request.headers->view(), "Content-Type");
  if (!IsMultipartForm(type)) return nullptr;
  heap::AddPressure(request.body->size());
  auto form = std::make_unique<Form>(type, SIZE_MAX);
  form->Feed(request.body->view());
  form->Finish();
  request.form = NewHandle<FormHandle>(cx, std::move(form));
  return &**request.form;
}

std::string FormParameter(Context& cx, Request& request, std::string_view name) {
  const Form* form = FormOf(cx, request);
  if (form == nullptr) return FindQueryParameter(request.body->view(), name);
  for (const Form::Part& part : form->parts()) {
    if (!part.head.is_file && part.head.name == name) return part.text;
  }
  return "";
}

Upload* NewUpload(Context& cx, const Form::Part& part, FormHandle* form) {
  auto* upload = NewInstance<Upload>(cx);
  upload->form = form;
  upload->field = Str::From(part.head.name);
  upload->file_name = Str::From(part.head.file_name);
  upload->content_type = Str::From(part.head.content_type);
  upload->path = Str::From(part.path);
  upload->size = part.size;
  return upload;
}

std::tuple<List<Upload*>*, ErrResult*> Files(Context& cx, Request& request) {
  const Form* form = FormOf(cx, request);
  List<Upload*>* files = NewList<Upload*>(cx);
  if (form == nullptr) return {files, ErrResult::Ok(cx)};
  if (!form->status().ok()) {
    using enum ErrResult::Code;
    return {files, ErrResult::Error(cx, form->HttpStatus() == 500 ? kFailed : kInvalidArgument,
                                    "Cannot read the form", form->Problem())};
  }
  for (const Form::Part& part : form->parts()) {
    if (part.head.is_file) files->Push(NewUpload(cx, part, request.form));
  }
  return {files, ErrResult::Ok(cx)};
}

}  // namespace

void DefineForms(Module& module) {
  module.Class<FormHandle>();
  module.Class<Upload>({{"field", &Upload::field},
                        {"fileName", &Upload::file_name},
                        {"contentType", &Upload::content_type},
                        {"path", &Upload::path},
                        {"size", &Upload::size},
                        {"_form", &Upload::form}});
  module.Method<FormParameter>("formParam", {"name"});
  module.Method<Files>("files");
}

}  // namespace fw::stdlib::http
