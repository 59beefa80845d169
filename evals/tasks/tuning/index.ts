import type { Task } from "../task.ts";

export const TUNING: Task[] = [];
