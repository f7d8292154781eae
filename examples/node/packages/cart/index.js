import { format } from "@shop/money";

export const total = (items) => format(items.reduce((sum, item) => sum + item.cents * item.count, 0));
