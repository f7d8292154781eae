import { expect, test } from "vitest";
import { total } from "./index.js";

test("adds up the items", () => {
  expect(total([{ cents: 250, count: 2 }, { cents: 99, count: 1 }])).toBe("5.99");
});
