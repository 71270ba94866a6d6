import { declareOrders } from "./orders";

declareOrders({ lag: "5 minutes" });
