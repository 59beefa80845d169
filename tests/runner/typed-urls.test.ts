import { expect, test } from "vitest";
import { urlsIn } from "../../core/mentions.ts";
import { withSchemes } from "../../runner/grounding/typed-urls.ts";

test.each([
  ["see shop.test.", ["https://shop.test"]],
  ["幫我看www.shop.test/menu?a=1，謝謝", ["https://www.shop.test/menu?a=1"]],
  ["(shop.test:8443/a) or http://far.test/?to=x.test", ["https://shop.test:8443/a", "http://far.test/?to=x.test"]],
  ["mail first.last@shop.test about docs/shop.test and v1.2", []],
])("the links in %j", (words, links) => {
  expect(urlsIn(withSchemes(words)).map(({ text }) => text)).toEqual(links);
});
