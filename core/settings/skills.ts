import { list } from "./kinds.ts";

export const skills = {
  LEGWORK_SKILL_FOLDERS: list({
    en: "More folders of skills, beside the one in the data folder.",
    zh: "除了資料夾內的 skills，還要從哪些資料夾載入技能。",
  }),
};
