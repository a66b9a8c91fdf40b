// An unregistered op keeps its `<{...}>` apart, under the empty name among its attributes.
#include "rewrite/engine.h"

// NULL if there are none, or if they are not a dictionary.
static Attr *properties_in(const Attr *attrs) {
  Attr *first = attrs && !attrs->names[0]->text.length ? attrs->items[0] : NULL;
  return first && first->kind == ATTR_DICTIONARY ? first : NULL;
}

Attr *find_attr_or_property(const Attr *attrs, const Name *name) {
  Attr *attr = dictionary_find(attrs, name);
  return attr || !properties_in(attrs) ? attr : dictionary_find(properties_in(attrs), name);
}

Attr *put_attr_or_property(Context *context, Attr *attrs, Name *name, Attr *value) {
  Attr *properties = properties_in(attrs);
  if (dictionary_find(attrs, name) || !dictionary_find(properties, name))
    return dictionary_put(context, attrs, name, value);
  return dictionary_set(context, attrs, "", dictionary_put(context, properties, name, value));
}

Attr *unwrap_properties(Context *context, Attr *attrs) {
  return dictionary_merge(context, properties_in(attrs), dictionary_set(context, attrs, "", NULL));
}
